#pragma once

#include "fleet/fleet.hpp"
#include "routines/family.hpp"
#include "settings/reasons.hpp"
#include "tracing/call_totals.hpp"

#include <breakeven/dropin.h>
#include <breakeven/statistics.hpp>

#include <array>
#include <map>
#include <mutex>
#include <string>

namespace breakeven::tracing {

/// What the routed calls of an engine have done since it was last reset. Thread-safe.
class Tally {
 public:
  explicit Tally(fleet::Fleet& fleet) : fleet_(fleet) {}

  void record(Family family, const Decision& decision);
  void reset();

  /// `is_complete` says whether every call is being recorded.
  [[nodiscard]] breakeven_statistics totals(bool is_complete) const;
  [[nodiscard]] std::string json(bool is_complete) const;

 private:
  /// By device.
  using Transfers = std::map<std::size_t, TransferStatistics>;

  struct Counts {
    std::array<CallTotals, family_count> calls{};
    /// Of the calls that were never sent to a device.
    std::array<double, reason_count> cpu_seconds_by_reason{};
    Transfers at_reset{};

    [[nodiscard]] CallTotals total() const;
  };

  [[nodiscard]] Counts counts() const;
  [[nodiscard]] Transfers transfers() const;
  [[nodiscard]] breakeven_statistics bytes_since(Transfers earlier) const;

  fleet::Fleet& fleet_;
  mutable std::mutex mutex_;
  Counts counts_;
};

}  // namespace breakeven::tracing
