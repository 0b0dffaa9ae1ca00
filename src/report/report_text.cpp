// Reports and explanations for people: at most 80 columns, but for names and messages.
#include "basics/formatted.hpp"
#include "basics/units.hpp"
#include "policy/curve.hpp"
#include "policy/shapes.hpp"
#include "routines/family.hpp"

#include <breakeven/context.hpp>

#include <algorithm>
#include <cctype>
#include <ostream>
#include <sstream>
#include <utility>

namespace breakeven {
namespace {

/// Names come from files and drivers, and must not steer a terminal.
void line(std::ostream& out, std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char c) { return std::iscntrl(c) != 0; }, '?');
  text.erase(text.find_last_not_of(' ') + 1);
  out << text << '\n';
}

std::string rate_cell(const Curve& curve) {
  const Sample best = fastest(curve);
  return curve.empty() ? "-"
                       : formatted("{} +-{:.0f}%", rounded(rate(best) / 1e9), 100 * best.spread);
}

std::string rate_cell(const Curves& curves, std::string_view name) {
  const auto found = curves.find(name);
  return found == curves.end() ? "-" : rate_cell(found->second);
}

void row(std::ostream& out, std::string_view label, std::string_view first, std::string_view second,
         std::string_view third) {
  line(out, formatted("{:<24}{:>16}{:>16}{:>16}", label, first, second, third));
}

void print_machine(std::ostream& out, const Report& report) {
  const HostIdentity& host = report.host.identity;
  line(out, formatted("CPU      {}, {}", host.cpu, counted(host.cores, "usable core")));
  line(out, formatted("BLAS     {}{}", host.blas,
                      host.blas_threads > 0 ? ", " + counted(host.blas_threads, "thread") : ""));
  const auto print_device = [&](const DeviceProfile& device) {
    line(out,
         formatted("GPU      {}{}, {}, {}", device.name, device.simulated ? " (simulated)" : "",
                   format_bytes(static_cast<double>(device.memory_bytes)), device.driver));
  };
  if (report.device) {
    print_device(*report.device);
  }
  std::ranges::for_each(report.other_devices, print_device);
  for (const UnusedDevice& unused : report.unused) {
    line(out, unused.name.empty()
                  ? formatted("GPU      not in use: {}", unused.reason)
                  : formatted("GPU      {} is not in use: {}", unused.name, unused.reason));
  }
  if (!report.server.empty()) {
    line(out, "Server   " + report.server);
  }
  if (!report.keeping.empty()) {
    line(out, "Keeping  " + report.keeping);
  }
  const std::string profile =
      report.profile_problem.empty() ? report.profile_file.string() : report.profile_problem;
  if (!profile.empty()) {
    line(out, "Profile  " + profile);
  }
}

void print_rates(std::ostream& out, const Report& report) {
  out << '\n';
  row(out, "GEMM, GFLOP/s", "CPU, BLAS", "CPU, Eigen", "GPU");
  for (const auto& [label, name] : {std::pair{"  FP64", "dgemm"}, std::pair{"  FP32", "sgemm"}}) {
    row(out, label, rate_cell(report.host.blas, name), rate_cell(report.host.eigen, name),
        report.device ? rate_cell(report.device->kernels, name) : "-");
  }
  if (const std::string emulated = curve_name({Routine::gemm, ScalarType::d}, Method::emulated);
      report.device && best_rate(report.device->kernels, emulated) > 0) {
    row(out, "  FP64, emulated", "-", "-", rate_cell(report.device->kernels, emulated));
  }
}

void print_link(std::ostream& out, const DeviceProfile& device) {
  const LinkProfile& link = device.link;
  out << '\n';
  row(out, "Link, GB/s", "pinned", "staged", "plain pageable");
  for (const auto& [label, way] : {std::pair{"  host to device (H2D)", &link.upload},
                                   std::pair{"  device to host (D2H)", &link.download}}) {
    row(out, label, rate_cell(way->pinned), rate_cell(way->staged), rate_cell(way->pageable));
  }
  row(out, "  both at once, each", rate_cell(link.pinned_duplex), rate_cell(link.staged_duplex),
      "-");
  line(out,
       formatted("  {}{}round trip {}; start-up {}", device.connection,
                 device.connection.empty() ? "" : "; ", format_seconds(link.round_trip_seconds),
                 format_seconds(device.start_up_seconds)));
}

/// One row, of as many as fit, with the main routines first.
void print_crossovers(std::ostream& out, std::vector<Crossover> crossovers) {
  constexpr std::array<std::string_view, 9> main{"dgemm",           "sgemm", "dsolve_lu",
                                                 "dsolve_cholesky", "dtrsm", "dqr",
                                                 "dsyevd",          "dgeev", "dgesdd"};
  // Clang warns of a deprecated call inside libstdc++ 12's stable_sort.
  auto next = crossovers.begin();
  for (const std::string_view routine : main) {
    if (const auto found = std::ranges::find(crossovers, routine, &Crossover::routine);
        found != crossovers.end()) {
      std::rotate(next++, found, found + 1);
    }
  }
  std::string names;
  std::string sizes;
  std::size_t left_out = crossovers.size();
  for (const auto& [routine, size] : crossovers) {
    const std::size_t width = std::max<std::size_t>(routine.size(), 5) + 2;
    if (names.size() + width > 80) {
      break;
    }
    names += formatted("{:>{}}", routine, width);
    sizes += formatted("{:>{}}", size ? std::to_string(*size) : "never", width);
    --left_out;
  }
  out << "\nThe GPU is faster from n ="
      << (left_out > 0 ? formatted("  (`report --json` has {} more)\n", left_out) : "\n");
  line(out, names);
  line(out, sizes);
}

/// Breaks `text` between words, and indents the lines after the first to match `prefix`.
void paragraph(std::ostream& out, const std::string& prefix, const std::string& text) {
  std::string current = prefix;
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    if (current.size() > prefix.size() && current.size() + word.size() > 80) {
      line(out, std::exchange(current, std::string(prefix.size(), ' ')));
    }
    current.append(word).append(" ");
  }
  line(out, current);
}

void print_report(std::ostream& out, const Report& report) {
  line(out, formatted("breakeven {}, mode {}", version(), to_string(report.options.mode)));
  print_machine(out, report);
  print_rates(out, report);
  if (report.device && !report.device->link.upload.staged.empty()) {
    print_link(out, *report.device);
  }
  if (const std::vector<Crossover> crossovers = report.crossovers(); !crossovers.empty()) {
    print_crossovers(out, crossovers);
  } else if (!report.device) {
    out << "\nEvery call runs on the CPU.\n";
  }
  out << (report.advice.empty() ? "" : "\nAdvice\n");
  for (const Advice& advice : report.advice) {
    paragraph(out, "- ", advice.evidence);
    paragraph(out, "  ", advice.remedy);
  }
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const Report& report) {
  constexpr int screen_lines = 24;
  std::stringstream spaced;
  print_report(spaced, report);
  const bool fits = std::ranges::count(spaced.view(), '\n') <= screen_lines;
  for (std::string text; std::getline(spaced, text);) {
    if (fits || !text.empty()) {
      out << text << '\n';
    }
  }
  return out;
}

std::ostream& operator<<(std::ostream& out, const Explanation& explanation) {
  const Query& query = explanation.query;
  const Decision& decision = explanation.decision;
  std::string title = query.routine;
  for (const char size : sizes_of(find_family(query.routine).call())) {
    title += formatted(", {} = {}", size, size == 'm' ? query.m : size == 'n' ? query.n : query.k);
  }
  title += query.uses > 1 ? formatted(", one of {} uses", query.uses) : "";
  line(out, formatted("{}: {} GFLOP", title, rounded(explanation.flops / 1e9)));
  const auto part = [&](std::string_view label, const std::optional<Seconds>& time,
                        const std::string& note) {
    line(out, formatted("{:<12}{:>10}  {}", label, time ? format_seconds(time->count()) : "-",
                        time ? note : ""));
  };
  part("CPU", decision.predicted_cpu, decision.provider == Provider::blas ? "BLAS" : "Eigen");
  part("GPU", decision.predicted_gpu,
       explanation.steps > 1 ? formatted("in {} steps that overlap", explanation.steps) : "");
  if (explanation.steps > 0) {
    part("  upload", explanation.upload, format_bytes(explanation.upload_bytes));
    part("  kernels", explanation.kernel,
         decision.method.empty() ? "" : formatted("by the method `{}`", decision.method));
    part("  download", explanation.download, format_bytes(explanation.download_bytes));
    part("  start-up", explanation.start_up, "once in a process; not counted above");
  }
  return out << "Choice: " << decision << '\n';
}

}  // namespace breakeven
