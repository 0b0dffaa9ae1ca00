#pragma once

#include <breakeven/decision.hpp>

#include <cstdint>

namespace breakeven::tracing {

/// Some calls, added up by the side that ran them. A split one counts as the GPU's.
struct CallTotals {
  std::int64_t on_cpu = 0;
  std::int64_t on_gpu = 0;
  std::int64_t redone = 0;
  double cpu_seconds = 0;
  double gpu_seconds = 0;
  double saved_seconds = 0;

  static CallTotals of(Side side, std::int64_t calls, double seconds) {
    return side == Side::cpu ? CallTotals{.on_cpu = calls, .cpu_seconds = seconds}
                             : CallTotals{.on_gpu = calls, .gpu_seconds = seconds};
  }

  static CallTotals of(const Decision& decision) {
    CallTotals call = of(decision.side, 1, decision.measured.count());
    call.redone = decision.redone() ? 1 : 0;
    if (decision.side != Side::cpu && decision.predicted_cpu) {
      call.saved_seconds = (*decision.predicted_cpu - decision.measured).count();
    }
    return call;
  }

  void add(const CallTotals& other) {
    on_cpu += other.on_cpu;
    on_gpu += other.on_gpu;
    redone += other.redone;
    cpu_seconds += other.cpu_seconds;
    gpu_seconds += other.gpu_seconds;
    saved_seconds += other.saved_seconds;
  }
};

}  // namespace breakeven::tracing
