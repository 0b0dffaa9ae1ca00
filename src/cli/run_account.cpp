#include "cli/run_account.hpp"

#include "basics/formatted.hpp"
#include "basics/units.hpp"
#include "basics/variables.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <ostream>

namespace breakeven::cli {
namespace {

constexpr const char* some_blas_advice =
    "It has a shared BLAS, but called no BLAS or LAPACK routine that is routed.\n";

/// In the order of library_marks. The first that was loaded counts.
constexpr std::array<const char*, library_marks.size()> advice_for_libraries{
    "Julia is reached through libblastrampoline, for dense matrices of Float32, Float64 and their\n"
    "complex types. Other element types, and static or sparse arrays, use Julia's own code.\n",
    "R sends %*%, crossprod, solve, chol, svd and a symmetric eigen to routed routines.\n"
    "Its lm, glm and qr use LINPACK, which is not routed.\n",
    "A shared MKL is reached by its Fortran names, CBLAS, LAPACKE and batched gemm.\n"
    "Its packed, JIT and direct calls go past the drop-in, as do Fortran names found by dlsym.\n",
    some_blas_advice,
    some_blas_advice,
};

constexpr const char* no_blas_advice =
    "The program must call a shared BLAS:\n"
    "  Eigen     compile with -DEIGEN_USE_BLAS\n"
    "  gfortran  compile with -fexternal-blas, for MATMUL\n"
    "  others    link a shared BLAS and LAPACK, not a static one\n";

void print_line(std::ostream& out, std::string_view label, double seconds,
                const std::string& remark = "") {
  out << formatted("{:<32}{:>10}{}\n", label, seconds == 0 ? "-" : format_seconds(seconds), remark);
}

}  // namespace

std::vector<std::pair<std::string, double>> longest_first(
    const std::map<std::string, double>& times) {
  std::vector<std::pair<std::string, double>> sorted(times.begin(), times.end());
  std::ranges::sort(sorted, std::greater{}, [](const auto& entry) { return entry.second; });
  return sorted;
}

bool RunAccount::take(const nlohmann::json& line) {
  if (line.contains("cost")) {
    costs_[line["cost"].get<std::string>()] += line.at("seconds").get<double>();
  } else if (line.contains("unrouted")) {
    unrouted_[line["unrouted"].get<std::string>()] += line.at("seconds").get<double>();
  } else if (line.contains("unwatched")) {
    unwatched_[line["unwatched"].get<std::string>()] += line.at("seconds").get<double>();
  } else if (line.contains("loaded")) {
    loaded_.insert(line["loaded"].get<std::string>());
  } else if (line.contains("server")) {
    servers_.insert(line["server"].get<std::string>());
  } else if (line.contains("remark")) {
    remarks_.insert(line["remark"].get<std::string>());
  } else {
    return false;
  }
  return true;
}

double RunAccount::cost(const char* kind) const {
  const auto found = costs_.find(kind);
  return found == costs_.end() ? 0 : found->second;
}

void RunAccount::print_balance(std::ostream& out, const tracing::CallTotals& calls,
                               bool with_saving) const {
  const double in_calls = calls.cpu_seconds + calls.gpu_seconds - cost(start_up_in_call_cost);
  out << '\n';
  print_line(out, "Wall time", wall_seconds_);
  print_line(out, "In routed calls", in_calls,
             formatted(" ({:.0f}%)", 100 * in_calls / wall_seconds_));
  print_line(out, "Waiting for the GPU to start",
             cost(start_up_cost) + cost(start_up_in_call_cost));
  print_line(out, "Waiting for calibration", cost(calibration_cost));
  if (with_saving) {
    print_line(out, "Net saving (est.)",
               calls.saved_seconds - cost(start_up_cost) - cost(calibration_cost));
  }
}

void RunAccount::print_server(std::ostream& out) const {
  // Every process says this of its first calls.
  const bool has_more = servers_.size() > servers_.count(std::string(server_not_needed));
  for (const std::string& status : servers_) {
    if (!has_more || status != server_not_needed) {
      out << "GPU server: " << status << '\n';
    }
  }
}

void RunAccount::print_unwatched(std::ostream& out) const {
  for (const auto& [cause, seconds] : longest_first(unwatched_)) {
    out << formatted("\nKeeping a matrix on the GPU would have saved about {}, but {}.\n",
                     format_seconds(seconds), cause);
  }
  if (!unwatched_.empty()) {
    out << "If it does not change, say so: `with breakeven.resident(x):` in Python, or\n"
           "breakeven_begin_resident() in C and Fortran.\n";
  }
}

void RunAccount::print_unrouted(std::ostream& out) const {
  out << (unrouted_.empty() ? "" : "\nSeen, but not routed:\n");
  for (const auto& [routine, seconds] : longest_first(unrouted_)) {
    print_line(out, "  " + routine, seconds,
               formatted(" ({:.0f}%)", 100 * seconds / wall_seconds_));
  }
}

void RunAccount::print_remarks(std::ostream& out) const {
  for (const std::string& remark : remarks_) {
    out << "breakeven: " << remark << '\n';
  }
}

void RunAccount::print_verdict(std::ostream& out, const DeviceProfile& device, double calls_here,
                               double on_its_cpu, double with_its_gpu, double unknown) const {
  constexpr double least_gain = 1.1;
  // The rest of the program is taken to need as long there as here, and the GPU starts behind it.
  const double rest = std::max(wall_seconds_ - calls_here, 0.0);
  const double without = rest + on_its_cpu;
  const double with = std::max(rest, device.start_up_seconds) + with_its_gpu;
  if (without < least_gain * with && without >= least_gain * (with - unknown)) {
    out << formatted(
        "\nIt is not known whether {} would help: its profile lacks calls that took {}.\n",
        device.name, format_seconds(unknown));
    return;
  }
  out << (without < least_gain * with
              ? formatted(
                    "\nNo, {} would not help: it would save {} of {}, and takes {} to start.\n",
                    device.name, format_seconds(on_its_cpu - with_its_gpu), format_seconds(without),
                    format_seconds(device.start_up_seconds))
              : formatted("\nYes, {} would help: about {:.1f} times as fast, {} in place of {}.\n",
                          device.name, without / with, format_seconds(with),
                          format_seconds(without)));
}

void RunAccount::print_advice(std::ostream& out) const {
  const auto* const mark =
      std::ranges::find_if(library_marks, [&](const char* name) { return loaded_.contains(name); });
  out << "breakeven: no BLAS or LAPACK call was intercepted.\n"
      << (mark == library_marks.end() ? no_blas_advice
                                      : advice_for_libraries.at(mark - library_marks.begin()));
}

}  // namespace breakeven::cli
