#include "tracing/tally.hpp"

#include "basics/formatted.hpp"

namespace breakeven::tracing {
namespace {

std::string json_fields(const CallTotals& calls) {
  return formatted(R"("cpu_calls":{},"gpu_calls":{},"redone_calls":{},)"
                   R"("cpu_seconds":{},"gpu_seconds":{},"saved_seconds":{})",
                   calls.on_cpu, calls.on_gpu, calls.redone, calls.cpu_seconds, calls.gpu_seconds,
                   calls.saved_seconds);
}

}  // namespace

CallTotals Tally::Counts::total() const {
  CallTotals sum;
  for (const CallTotals& family : calls) {
    sum.add(family);
  }
  return sum;
}

void Tally::record(Family family, const Decision& decision) {
  const std::lock_guard lock(mutex_);
  counts_.calls[family.index()].add(CallTotals::of(decision));
  if (decision.side == Side::cpu && !decision.redone()) {
    counts_.cpu_seconds_by_reason.at(static_cast<std::size_t>(decision.reason)) +=
        decision.measured.count();
  }
}

void Tally::reset() {
  Transfers now = transfers();
  const std::lock_guard lock(mutex_);
  counts_ = {.at_reset = std::move(now)};
}

Tally::Counts Tally::counts() const {
  const std::lock_guard lock(mutex_);
  return counts_;
}

Tally::Transfers Tally::transfers() const {
  Transfers now;
  for (std::size_t number = 0; number < fleet_.size(); ++number) {
    now[number] = fleet_[number].statistics();
  }
  return now;
}

breakeven_statistics Tally::bytes_since(Transfers earlier) const {
  const auto moved = [](const TrafficStatistics& traffic) {
    return static_cast<std::int64_t>(traffic.staged_bytes + traffic.direct_bytes);
  };
  const auto held = [](const PoolStatistics& pool) {
    return static_cast<std::int64_t>(pool.in_use_bytes + pool.cached_bytes);
  };
  breakeven_statistics sum{};
  for (const auto& [number, now] : transfers()) {
    sum.uploaded_bytes += moved(now.uploads) - moved(earlier[number].uploads);
    sum.downloaded_bytes += moved(now.downloads) - moved(earlier[number].downloads);
    sum.device_bytes += held(now.device);
    sum.pinned_bytes += held(now.pinned);
  }
  return sum;
}

breakeven_statistics Tally::totals(bool is_complete) const {
  const Counts now = counts();
  const CallTotals calls = now.total();
  breakeven_statistics sum = bytes_since(now.at_reset);
  sum.cpu_calls = calls.on_cpu;
  sum.gpu_calls = calls.on_gpu;
  sum.redone_calls = calls.redone;
  sum.cpu_seconds = calls.cpu_seconds;
  sum.gpu_seconds = calls.gpu_seconds;
  sum.saved_seconds = calls.saved_seconds;
  sum.counts_every_call = is_complete ? 1 : 0;
  return sum;
}

std::string Tally::json(bool is_complete) const {
  const Counts now = counts();
  // A routine with and without vectors is two families, under one name.
  std::map<std::string, CallTotals> by_name;
  for (const Family family : all_families()) {
    if (const CallTotals& calls = now.calls[family.index()]; calls.on_cpu + calls.on_gpu > 0) {
      by_name[family.operation()].add(calls);
    }
  }
  std::string routines;
  for (const auto& [name, calls] : by_name) {
    routines +=
        formatted(R"({}{{"op":"{}",{}}})", routines.empty() ? "" : ",", name, json_fields(calls));
  }
  std::string reasons;
  for (std::size_t reason = 0; reason < now.cpu_seconds_by_reason.size(); ++reason) {
    if (const double seconds = now.cpu_seconds_by_reason[reason]; seconds > 0) {
      reasons += formatted(R"({}"{}":{})", reasons.empty() ? "" : ",",
                           to_string(static_cast<Reason>(reason)), seconds);
    }
  }
  const breakeven_statistics bytes = bytes_since(now.at_reset);
  return formatted(R"({{"version":1,"counts_every_call":{},"routines":[{}],)"
                   R"("cpu_seconds_by_reason":{{{}}},"total":{{{},)"
                   R"("uploaded_bytes":{},"downloaded_bytes":{},)"
                   R"("device_bytes":{},"pinned_bytes":{}}}}})",
                   is_complete, routines, reasons, json_fields(now.total()), bytes.uploaded_bytes,
                   bytes.downloaded_bytes, bytes.device_bytes, bytes.pinned_bytes);
}

}  // namespace breakeven::tracing
