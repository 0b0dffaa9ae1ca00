#pragma once

#include "engine/host_side.hpp"
#include "policy/model.hpp"

#include <map>
#include <mutex>

namespace breakeven::engine {

/// About the longest that any library takes for a call.
inline double slowest_host_seconds(const Call& call) {
  return flops(call) / 2e9 + static_cast<double>(call.batch) * 10e-6;
}

/// Times one CPU side on small samples, which cost a small part of the program's own calls.
/// Thread-safe.
class HostGauge {
 public:
  explicit HostGauge(const HostSide& host) : host_(host) {}

  /// gemm's rate as far as it is known, from `model`'s curves or else from the samples.
  [[nodiscard]] HostRate rate(ScalarType scalar, const Model& model);

  /// Counts a call that is about to run, and times a gemm if the calls so far dwarf one. Returns
  /// whether it did.
  bool sample_gemm(const Call& call);

  /// Takes in a call that ran on the host, which may show that a sample was held up.
  void observe(const Call& call, Provider provider, double seconds);

  /// Returns about the least that a call takes, from runs at an eighth and a quarter of its size.
  /// It stops once the call is seen to take under `telling_seconds`, and is empty if it ran none.
  /// If the result `may_raise` a guess it errs low, and a long time is measured twice.
  [[nodiscard]] std::optional<double> sample_call(const Call& call, Provider provider,
                                                  double telling_seconds, bool may_raise) const;

 private:
  struct Entry {
    double seen_flops = 0;
    Index next_size = 128;
    /// Each provider's best so far, or 0 until a sample has been long enough to tell.
    double blas = 0;
    double eigen = 0;
  };

  Entry& entry_for(ScalarType scalar) { return entries_[{scalar, host_.blas->threads()}]; }

  const HostSide& host_;
  std::mutex mutex_;
  /// By the type and the BLAS's thread count.
  std::map<std::pair<ScalarType, int>, Entry> entries_;
};

}  // namespace breakeven::engine
