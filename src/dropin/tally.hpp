#pragma once

#include "fleet/fleet.hpp"
#include "routines/family.hpp"

#include <breakeven/dropin.h>
#include <breakeven/statistics.hpp>

#include <array>
#include <map>
#include <mutex>
#include <string>

namespace breakeven::dropin {

/// What the routed calls of a process have done since it was last reset. Thread-safe.
class Tally {
 public:
  explicit Tally(fleet::Fleet& fleet) : fleet_(fleet) {}

  void record(Family family, const Decision& decision);
  void reset();

  /// `is_complete` says whether every call is being recorded.
  [[nodiscard]] breakeven_statistics totals(bool is_complete) const;
  [[nodiscard]] std::string json(bool is_complete) const;

 private:
  struct Calls {
    std::int64_t on_cpu = 0;
    std::int64_t on_gpu = 0;
    std::int64_t redone = 0;
    double cpu_seconds = 0;
    double gpu_seconds = 0;
    double saved_seconds = 0;

    void add(const Calls& other);
    [[nodiscard]] std::string json_fields() const;
  };

  /// By device, of those in use.
  using Transfers = std::map<std::size_t, TransferStatistics>;

  struct Counts {
    std::array<Calls, family_count> calls{};
    Transfers at_reset{};

    [[nodiscard]] Calls total() const;
  };

  [[nodiscard]] Counts counts() const;
  [[nodiscard]] Transfers transfers() const;
  [[nodiscard]] breakeven_statistics bytes_since(Transfers earlier) const;

  fleet::Fleet& fleet_;
  mutable std::mutex mutex_;
  Counts counts_;
};

}  // namespace breakeven::dropin
