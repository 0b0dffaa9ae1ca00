#include "tracing/trace.hpp"

#include "basics/formatted.hpp"
#include "calibration/profile_json.hpp"
#include "calibration/timing.hpp"
#include "system/forks.hpp"
#include "system/launcher.hpp"
#include "system/machine.hpp"

#include <nlohmann/json.hpp>

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <system_error>
#include <thread>

namespace breakeven::tracing {
namespace {

constexpr int trace_version = 1;

std::string rank_name() {
  if (const auto rank = system::launched_rank()) {
    return std::to_string(rank->number);
  }
  for (const char* name :
       {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "PALS_RANKID", "SLURM_PROCID"}) {
    if (std::string value = system::environment(name); !value.empty()) {
      return value;
    }
  }
  return "0";
}

std::string host_name() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::string number(const std::optional<Seconds>& time) {
  return time ? formatted("{:.6g}", time->count()) : "null";
}

/// As open(), but it waits only so long for a FIFO to get a reader.
int open_to_append(const char* file, int flags, Seconds patience) {
  const calibration::Stopwatch clock;
  for (;;) {
    const int opened = ::open(file, O_WRONLY | O_APPEND | O_CLOEXEC | O_NONBLOCK | flags, 0666);
    if (opened >= 0) {
      fcntl(opened, F_SETFL, O_APPEND);
    }
    if (opened >= 0 || errno != ENXIO || clock.seconds() >= patience.count()) {
      return opened;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

}  // namespace

std::string expand_trace_name(const std::string& pattern) {
  std::string name;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    const char code = pattern[i] == '%' ? pattern[i + 1] : '\0';
    if (code == 'p' || code == 'h' || code == 'r') {
      name += code == 'p' ? std::to_string(getpid()) : code == 'h' ? host_name() : rank_name();
      ++i;
    } else {
      name += pattern[i];
      i += code == '%' ? 1 : 0;
    }
  }
  return name;
}

void Trace::open(const std::string& name, std::optional<int> rank) {
  if (name.empty()) {
    return;
  }
  rank_field_ = rank ? formatted(R"(,"rank":{})", *rank) : "";
  // A FIFO's reader may be starting beside the program. A forked child's has had its time.
  descriptor_ = system::Descriptor(
      open_to_append(name.c_str(), O_CREAT, Seconds(system::fork_generation() == 0 ? 2 : 0)));
  if (!descriptor_) {
    throw InvalidArgument(
        formatted("BREAKEVEN_TRACE: cannot open {}: {}", name,
                  errno == ENXIO ? "nothing reads it" : std::generic_category().message(errno)));
  }
  std::error_code ignored;
  file_ = std::filesystem::absolute(name, ignored);
  is_on_ = true;
}

Trace::~Trace() {
  if (is_on()) {
    flush();
  }
}

// A full disk, or a reader that has left, must not fail the call that is being traced.
void Trace::append(const std::string& line) {
  if (!descriptor_.write(line) && errno == EBADF) {
    descriptor_.replace(open_to_append(file_.c_str(), 0, Seconds(0)));
    static_cast<void>(descriptor_.write(line));
  }
}

void Trace::write_sum(Family family, CallTotals& sum) {
  append(formatted(R"({{"version":{},"op":"{}","calls":{},"side":"cpu","seconds":{:.6g}}})"
                   "\n",
                   trace_version, family.operation(), sum.on_cpu, sum.cpu_seconds));
  sum = {};
}

void Trace::flush() {
  const std::lock_guard lock(mutex_);
  for (const Family family : all_families()) {
    if (sums_[family.index()].on_cpu > 0) {
      write_sum(family, sums_[family.index()]);
    }
  }
}

void Trace::note_cost(const char* kind, double seconds) {
  if (is_on()) {
    const std::lock_guard lock(mutex_);
    append(formatted(R"({{"cost":"{}","seconds":{:.6g}}})"
                     "\n",
                     kind, seconds));
  }
}

void Trace::note_server(const std::string& status) {
  if (const std::lock_guard lock(mutex_); is_on() && server_ != status) {
    server_ = status;
    append(formatted(R"({{"server":{}}})"
                     "\n",
                     calibration::dump(status, -1)));
  }
}

void Trace::note_unwatched(const std::string& cause, double gain_seconds) {
  if (is_on()) {
    const std::lock_guard lock(mutex_);
    append(formatted(R"({{"unwatched":{},"seconds":{:.6g}}})"
                     "\n",
                     calibration::dump(cause, -1), gain_seconds));
  }
}

void Trace::record(const Call& call, const Decision& decision, Index uses, const std::string& blas,
                   int threads) {
  if (!is_on()) {
    return;
  }
  const Family family = family_of(call);
  constexpr double short_seconds = 100e-6;
  if (detail_ == Detail::brief && decision.side == Side::cpu && !decision.redone() &&
      decision.measured.count() < short_seconds) {
    const std::lock_guard lock(mutex_);
    CallTotals& sum = sums_[family.index()];
    sum.add(CallTotals::of(decision));
    if (sum.cpu_seconds >
        100 * short_seconds) {  // A process may end without running exit handlers.
      write_sum(family, sum);
    }
    return;
  }
  std::string line =
      formatted(R"({{"version":{}{},"op":"{}")", trace_version, rank_field_, family.operation());
  for (const char size : sizes_of(call)) {
    line += formatted(R"(,"{}":{})", size, call.*size_member(size));
  }
  if (pipeline_of(call) == Pipeline::batch) {
    line += formatted(R"(,"batch":{})", call.batch);
  }
  if (has(call, Trait::sided)) {
    line += call.from == From::left ? R"(,"from":"left")" : R"(,"from":"right")";
  }
  if (has(call, Trait::spectral)) {
    line += formatted(R"(,"vectors":{})", !is_values_only(call));
  }
  line += formatted(R"(,"side":"{}","reason":"{}","redone":{})", to_string(decision.side),
                    to_string(decision.reason), decision.redone());
  if (!decision.method.empty() && (decision.side != Side::cpu || decision.redone())) {
    line += formatted(R"(,"method":"{}")", decision.method);
  }
  if (uses > 1) {
    line += formatted(R"(,"uses":{})", uses);
  }
  if (decision.kept) {
    line += R"(,"kept":true)";
  }
  if (decision.redone()) {
    line += formatted(R"(,"redo":"{}","message":{})", to_string(decision.redo),
                      calibration::dump(decision.redo_message, -1));
  }
  line += formatted(R"(,"blas":{},"blas_threads":{})", calibration::dump(blas, -1), threads);
  const std::lock_guard lock(mutex_);
  append(line + formatted(R"(,"predicted_cpu":{},"predicted_gpu":{},"seconds":{}}})"
                          "\n",
                          number(decision.predicted_cpu), number(decision.predicted_gpu),
                          number(decision.measured)));
}

}  // namespace breakeven::tracing
