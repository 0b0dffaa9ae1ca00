// The Router's dealings with a device that is not ready yet: what a call would wait for, and what
// it shows about getting the device ready behind the program.
#include "basics/variables.hpp"
#include "calibration/probes.hpp"
#include "engine/router.hpp"

namespace breakeven::engine {
namespace {

bool is_estimated(const Plan& plan) { return plan.estimates_cpu || plan.estimates_gpu; }

/// Whether both sides were priced, and the mode left the choice to them.
bool was_compared(const Plan& plan) { return plan.gpu_ceiling_seconds > 0; }

}  // namespace

double Router::start_up_seconds(const Snapshot& now, std::size_t device) {
  const auto& entry = now.model_of(device).device();
  const Gauge gauge = engine_.history.gauge();
  return entry && gauge.memory_bytes == 0 ? entry->start_up_seconds : gauge.start_up_seconds;
}

// A probe wakes the BLAS's threads, so it is made only if it can change something.
HostRate Router::host_rate_for(const Snapshot& now, const Call& call, Mode mode) {
  const std::size_t lead = engine_.fleet.lead();
  const bool is_of_use =
      host_.eigen ||
      (state_for(now, family_of(call), mode, lead).device != DeviceState::absent &&
       engine_.history.experience(key_for(now, call, lead)).lessons().cpu.count == 0);
  return is_of_use ? host_gauge_.rate_for(call, now.host_model()) : HostRate{};
}

double Router::wait_seconds(const Snapshot& now, const Call& call, const Route& route) {
  // Only a device that has started can say whether it has a new kernel.
  if (route.is_barred ||
      (has(call, Trait::new_kernel) && route.state.device != DeviceState::ready)) {
    return INFINITY;
  }
  Preparation& preparation = engine_.preparation;
  const State& state = route.state;
  const Family family = family_of(call);
  // Matrices that are on the device would not come back for less than the kernels take to load.
  const bool is_cold = !now.model_of(route.device).knows_device(family) && !call.has_twin() &&
                       !preparation.is_warm(family);
  const double loading = is_cold ? kernel_load_seconds : 0;
  return state.device == DeviceState::ready || state.device == DeviceState::absent
             ? loading
             : loading + preparation.remaining_seconds(start_up_seconds(now, route.device));
}

bool Router::await_device(const Call& call, Route& route) {
  Preparation& preparation = engine_.preparation;
  const Family family = family_of(call);
  if (route.plan.side != Side::gpu || !was_compared(route.plan) || route.is_barred) {
    return false;
  }
  if (route.state.device != DeviceState::ready) {
    route.booking.reset();
    const double gain_seconds = *route.plan.cpu_seconds - *route.plan.gpu_seconds;
    route.is_barred =
        !preparation.start_and_wait(gain_seconds) || engine_.fleet.state() != DeviceState::ready;
    return true;
  }
  if (route.plan.estimates_gpu && !preparation.is_checked(route.device, family)) {
    route.booking.reset();
    preparation.finish(route.device, family, host_.preferring(Provider::blas));
    route.is_barred = !preparation.is_checked(route.device, family);
    return true;
  }
  return false;
}

bool Router::look_ahead(const Call& call, const Route& route) {
  const Plan& plan = route.plan;
  Preparation& preparation = engine_.preparation;
  if (plan.reason != Reason::start_up) {
    return false;
  }
  if (engine_.estimates) {
    preparation.wish(call, *plan.cpu_seconds);
  }
  const double start_up = start_up_seconds(snapshot(), route.device);
  preparation.foresee({*plan.cpu_seconds, *plan.cpu_seconds - *plan.gpu_seconds}, start_up);
  return engine_.estimates && preparation.make_way(family_of(call), start_up);
}

// A decomposition, or a loop over small matrices, may run at a hundredth of gemm's rate, so its
// floor says little. The samples take a few percent of the call's time.
bool Router::sample_host(const Call& call, const Route& route) try {
  constexpr double slowest_flops_per_second = 2e9;
  // Each divisor, with the most that it makes a routine less efficient on 16 cores.
  constexpr std::array<std::pair<Index, double>, 2> samples{{{8, 18}, {4, 4}}};
  const Plan& plan = route.plan;
  constexpr double slowest_item_seconds = 10e-6;
  double most = flops(call) / slowest_flops_per_second +
                static_cast<double>(call.batch) * slowest_item_seconds;
  const bool may_be_slow =
      pipeline_of(call) == Pipeline::decomposition || has(call, Trait::factors_items);
  if (plan.side != Side::cpu || !was_compared(plan) || !plan.estimates_cpu ||
      route.state.correction.has_timed_cpu || !may_be_slow ||
      most < Preparation::early_host_seconds) {
    return false;
  }
  const host::Executor executor = host_.preferring(plan.provider);
  const auto would_lose = [&](double host_seconds) {
    return engine_.fleet.state() != DeviceState::absent &&
           host_seconds > plan.gpu_ceiling_seconds &&
           host_seconds - *plan.gpu_seconds > wait_seconds(snapshot(), call, route);
  };
  for (const auto& [divisor, inefficiency] : samples) {
    if (!would_lose(most) || !executor.supports(call)) {
      break;
    }
    const calibration::Stopwatch clock;
    double scaled = calibration::probe_host_in_small(executor, call, divisor);
    // One that was held up must not send the call away.
    if (would_lose(scaled / inefficiency)) {
      scaled = std::min(scaled, calibration::probe_host_in_small(executor, call, divisor));
    }
    engine_.summary.note_cost(calibration_cost, clock.seconds());
    const double least = scaled / inefficiency;
    if (would_lose(least)) {
      engine_.history.observe(route.key, plan, route.state.correction, least, Method::any);
      return true;
    }
    if (least > plan.gpu_ceiling_seconds) {
      engine_.preparation.foresee({least, least - *plan.gpu_seconds},
                                  start_up_seconds(snapshot(), route.device));
    }
    most = scaled / 2;
  }
  return false;
} catch (const std::bad_alloc&) {
  return false;  // The call itself may need no memory.
}

void Router::look_back(const Call& call, const Route& route, double seconds) {
  Preparation& preparation = engine_.preparation;
  TrackRecord* const record = preparation.track_record();
  const Plan& plan = route.plan;
  const Snapshot& now = snapshot();
  const Family family = family_of(call);
  if (route.state.mode != Mode::automatic || route.state.turned_off) {
    return;
  }
  if (!was_compared(plan)) {
    if (record != nullptr && seconds >= Demand::least_counted_seconds) {
      if (engine_.fleet.leader().is_parents()) {
        record->count(family, seconds, 0);
      } else if (now.saved_failure) {
        preparation.doubt(call, route.key, seconds);
      }
    }
    return;
  }
  const double start_up = start_up_seconds(now, route.device);
  double gain = 0;
  if (plan.side == Side::gpu) {
    gain = *plan.cpu_seconds - seconds;
  } else if (plan.reason == Reason::start_up ||
             (plan.estimates_cpu && !route.state.correction.has_timed_cpu)) {
    gain = seconds > plan.gpu_ceiling_seconds ? seconds - *plan.gpu_seconds : 0;
  }
  if (record != nullptr) {
    record->count(family, gain, start_up);
  }
  if (plan.side == Side::gpu) {
    return;
  }
  // A near loser's kernels are loaded too, or it could never be tried.
  if (is_estimated(plan) && *plan.gpu_seconds < Experience::near_factor * seconds) {
    preparation.wish(call, seconds);
  }
  if (gain > 0) {
    preparation.pass_up({seconds, gain}, start_up);
  } else if (record != nullptr && plan.reason != Reason::retry &&
             *plan.gpu_seconds / route.state.correction.gpu.at(plan.place) < seconds / 2) {
    preparation.doubt(call, route.key, seconds);
  }
}

}  // namespace breakeven::engine
