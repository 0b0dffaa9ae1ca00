#include "engine/host_gauge.hpp"

#include "calibration/probes.hpp"

namespace breakeven::engine {

HostRate HostGauge::rate(ScalarType scalar, const Model& model) {
  const std::lock_guard lock(mutex_);
  Entry best = entry_for(scalar);
  if (const Family gemm{Routine::gemm, scalar}; model.knows_host(gemm)) {
    best = {.blas = best_rate(model.host().blas, gemm.name()),
            .eigen = best_rate(model.host().eigen, gemm.name())};
  }
  if (best.eigen > eigen_clear_lead * best.blas) {
    return {best.eigen, Provider::eigen};
  }
  return best.blas > 0 ? HostRate{best.blas} : HostRate{};
}

// Only the largest size that is allowed is tried. The BLAS goes last, because its threads spin.
bool HostGauge::sample_gemm(const Call& call) {
  constexpr double dwarfing = 200;
  constexpr Index largest_size = 700;
  constexpr Index unthreaded_size = 32;
  // A shorter call has not had the use of all the library's threads.
  constexpr double telling_seconds = 0.3e-3;
  const std::lock_guard lock(mutex_);
  Entry& entry = entry_for(call.scalar);
  entry.seen_flops += flops(call);
  std::optional<Call> sample;
  for (Index& n = entry.next_size; n <= largest_size; n += n / 2) {
    const Call next = square_call({Routine::gemm, call.scalar}, n);
    if (dwarfing * flops(next) > entry.seen_flops) {
      break;
    }
    sample = next;
  }
  if (sample) {
    const double eigen = calibration::time_sample(host_.only(Provider::eigen), *sample, 2);
    const double blas = calibration::time_sample(host_.only(Provider::blas), *sample, 2);
    // Threads that are slower than one alone have been kept from their cores, as by a server's
    // start.
    const Call small = square_call(family_of(*sample), unthreaded_size);
    const bool was_held_up =
        host_.blas->threads() > 2 && sample->n > 2 * unthreaded_size &&
        blas / flops(*sample) >
            calibration::time_sample(host_.only(Provider::blas), small, 2) / flops(small);
    if (!was_held_up && (blas >= telling_seconds || entry.next_size > largest_size)) {
      entry.eigen = std::max(entry.eigen, flops(*sample) / eigen);
      entry.blas = std::max(entry.blas, flops(*sample) / blas);
    }
  }
  return sample.has_value();
}

void HostGauge::observe(const Call& call, Provider provider, double seconds) {
  const std::lock_guard lock(mutex_);
  Entry& entry = entry_for(call.scalar);
  double& best = provider == Provider::eigen ? entry.eigen : entry.blas;
  if (best > 0 && pipeline_of(call) == Pipeline::product) {
    best = std::max(best, flops(call) / seconds);
  }
}

// A library may run a routine on one thread, or at a hundredth of gemm's rate. A small run is less
// efficient than a large one, so its time grows no faster than the flops, and at least as it did
// from the size before.
std::optional<double> HostGauge::sample_call(const Call& call, Provider provider,
                                             double telling_seconds, bool may_raise) const {
  const host::Executor executor = host_.preferring(provider);
  const auto time = [&](Index divisor) {
    return calibration::time_sample(executor, calibration::shrunk(call, divisor), 1);
  };
  if (slowest_host_seconds(call) < telling_seconds || !executor.supports(call)) {
    return std::nullopt;
  }
  double eighth = time(8);
  if (const double most = 8 * 8 * 8 * eighth; most < telling_seconds) {
    return may_raise ? 0 : most / 2;
  }
  constexpr double most_growth = 7;
  const auto extended = [&](double larger) {
    return larger * std::pow(std::clamp(larger / eighth, 1.0, most_growth), 2);
  };
  const double quarter = time(4);
  // If the smallest run was held up, as by the server's start, its slow growth hides a long call.
  const bool may_be_long = quarter * most_growth * most_growth >= telling_seconds;
  for (int tries = 0; tries < 3 && may_be_long && extended(quarter) < telling_seconds; ++tries) {
    eighth = std::min(eighth, time(8));
  }
  const double seconds = extended(quarter);
  return seconds < telling_seconds || !may_raise ? seconds : std::min(seconds, extended(time(4)));
}

}  // namespace breakeven::engine
