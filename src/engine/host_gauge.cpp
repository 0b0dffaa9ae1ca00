#include "engine/host_gauge.hpp"

#include "basics/variables.hpp"
#include "calibration/problem.hpp"
#include "calibration/timing.hpp"

namespace breakeven::engine {
namespace {

/// The program's calls have had this many times the flops of a probe before it is made.
constexpr double probe_dwarfing = 200;
constexpr Index largest_probe = 700;
/// A shorter call has not had the use of all the library's threads.
constexpr double telling_seconds = 0.3e-3;

HostRate better_of(double blas, double eigen) {
  if (eigen > eigen_clear_lead * blas) {
    return {eigen, Provider::eigen};
  }
  return blas > 0 ? HostRate{blas} : HostRate{};
}

double least_seconds(const host::Executor& executor, const Call& call) {
  double least = INFINITY;
  for (int run = 0; run < 2 && executor.supports(call); ++run) {
    const calibration::Stopwatch clock;
    executor.run(call);
    least = std::min(least, clock.seconds());
  }
  return least;
}

}  // namespace

HostGauge::Entry& HostGauge::entry_for(ScalarType scalar) {
  return entries_[{scalar, host_.blas->threads()}];
}

// Only the largest size that is allowed is tried. The BLAS goes last, because its threads spin.
void HostGauge::probe(Entry& entry, ScalarType scalar) {
  std::optional<Call> shape;
  for (Index& n = entry.next_size; n <= largest_probe; n += n / 2) {
    const Call next = square_call({Routine::gemm, scalar}, n);
    if (probe_dwarfing * flops(next) > entry.seen_flops) {
      break;
    }
    shape = next;
  }
  if (!shape) {
    return;
  }
  const calibration::Stopwatch clock;
  const calibration::Problem problem(*shape, 1);
  const double eigen = least_seconds(host_.only(Provider::eigen), problem.call());
  const double blas = least_seconds(host_.only(Provider::blas), problem.call());
  if (blas >= telling_seconds || entry.next_size > largest_probe) {
    entry.eigen = std::max(entry.eigen, flops(*shape) / eigen);
    entry.blas = std::max(entry.blas, flops(*shape) / blas);
  }
  summary_.note_cost(calibration_cost, clock.seconds());
}

HostRate HostGauge::rate_for(const Call& call, const Model& model) {
  if (const Family gemm{Routine::gemm, call.scalar}; model.knows_host(gemm)) {
    return better_of(best_rate(model.host().blas, gemm.name()),
                     best_rate(model.host().eigen, gemm.name()));
  }
  const std::lock_guard lock(mutex_);
  Entry& entry = entry_for(call.scalar);
  entry.seen_flops += flops(call);
  try {
    probe(entry, call.scalar);
  } catch (const std::bad_alloc&) {
    // The call itself may need no memory, so it goes ahead with the rate as it was.
  }
  return better_of(entry.blas, entry.eigen);
}

void HostGauge::observe(const Call& call, double seconds) {
  const std::lock_guard lock(mutex_);
  Entry& entry = entry_for(call.scalar);
  double& best =
      better_of(entry.blas, entry.eigen).provider == Provider::eigen ? entry.eigen : entry.blas;
  if (best > 0 && pipeline_of(call) == Pipeline::product) {
    best = std::max(best, flops(call) / seconds);
  }
}

}  // namespace breakeven::engine
