#pragma once

#include "engine/host_side.hpp"
#include "engine/trace.hpp"
#include "policy/estimate.hpp"
#include "policy/model.hpp"

#include <map>
#include <mutex>

namespace breakeven::engine {

struct HostRate {
  /// gemm's, on the provider.
  double flops_per_second = presumed_host_flops_per_second;
  Provider provider = Provider::blas;
};

/// Finds one CPU side's gemm rate, by probes that are a small part of the program's own calls.
/// Thread-safe.
class HostGauge {
 public:
  /// `summary` is told what the probes cost.
  HostGauge(const HostSide& host, Trace& summary) : host_(host), summary_(summary) {}

  /// For a call that is about to run. It may probe first, unless `model` has gemm's curves.
  HostRate rate_for(const Call& call, const Model& model);

  /// Takes in a call that ran on the host, which may show that a probe was held up.
  void observe(const Call& call, double seconds);

 private:
  struct Entry {
    double seen_flops = 0;
    Index next_size = 128;
    /// The best so far; 0 until a probe has been long enough to tell.
    double blas = 0;
    double eigen = 0;
  };

  Entry& entry_for(ScalarType scalar);
  void probe(Entry& entry, ScalarType scalar);

  const HostSide& host_;
  Trace& summary_;
  std::mutex mutex_;
  /// By the type and the BLAS's thread count.
  std::map<std::pair<ScalarType, int>, Entry> entries_;
};

}  // namespace breakeven::engine
