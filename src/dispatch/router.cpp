#include "dispatch/router.hpp"

#include "calibration/timing.hpp"
#include "dispatch/exit_gate.hpp"
#include "host/guards.hpp"
#include "offload/offload.hpp"

#include <algorithm>
#include <limits>

namespace breakeven::dispatch {

Router::Router(Engine& engine, HostSide host)
    : engine_(engine), host_(std::move(host)), identity_(engine.machine) {
  identity_.blas = host_.blas->name();
  identity_.blas_threads = host_.blas->threads();
}

State Router::state_for(const Snapshot& now, Family family, Mode mode) const {
  State state{mode, engine_.device.state(), !engine_.routed[family.index()]};
  if (now.saved_failure && mode != Mode::gpu) {
    state.device = DeviceState::absent;
  } else if (engine_.options.reproducible && state.device != DeviceState::absent) {
    state.device = DeviceState::ready;  // Whether it has started is a matter of timing.
  }
  return state;
}

Plan Router::plan_with_experience(const Snapshot& now, const Call& call, State& state) {
  if (engine_.options.reproducible || state.mode != Mode::automatic) {
    return choose(now.model, call, state);
  }
  std::unique_lock lock(mutex_);
  const Experience experience = experience_[learning_key(call)];
  lock.unlock();
  state.correction = experience.correction();
  const Plan plan = choose(now.model, call, state);
  return state.device == DeviceState::ready ? experience.with_retry(plan, state.correction) : plan;
}

void Router::learn(const Call& call, const Plan& plan, const State& state, double seconds) {
  const host::QuietFloatingPoint quiet;
  if (plan.reason == Reason::start_up) {
    engine_.device.pass_up(seconds - *plan.gpu_seconds,
                           snapshot().model.device()->start_up_seconds);
  }
  const bool unmeasured = awaits_calibration(snapshot(), family_of(call), state.mode);
  const std::lock_guard lock(mutex_);
  if (unmeasured) {
    demand_.observe(call, seconds);
  } else if (state.mode == Mode::automatic && !engine_.options.reproducible) {
    experience_[learning_key(call)].observe(plan, state.correction, seconds);
  }
}

void Router::try_device(const Call& call, Result& result, double& device_seconds) {
  Decision& decision = result.decision;
  decision.side = Side::cpu;
  const ExitPass pass;
  const auto device = pass ? engine_.device.start() : nullptr;
  if (!device) {
    decision.reason = Reason::no_device;
    return;
  }
  Limits limits = engine_.limits(device->device().identity().memory_bytes, family_of(call));
  if (const auto& measured = snapshot().model.device()) {
    limits = tuned(limits, measured->link);
  }
  if (!offload::can_run(*device, call, limits)) {
    decision.reason = Reason::too_large;
    return;
  }
  const calibration::Stopwatch clock;
  offload::Outcome outcome =
      offload::run(*device, call, limits, host_.preferring(decision.provider));
  device_seconds = clock.seconds();
  decision.side = outcome.side;
  decision.redo = outcome.redo;
  decision.redo_message = std::move(outcome.message);
  result.info = outcome.info;
}

Result Router::run(const Call& call, std::optional<Mode> requested, HostCall on_host) {
  const Mode mode = requested.value_or(engine_.options.mode);
  const Family family = family_of(call);
  const Snapshot* now = &snapshot();
  const bool is_small = is_trivial(call) ||
                        (mode != Mode::gpu && flops(call) <= now->host_only_flops[family.index()]);
  State state = state_for(*now, family, mode);
  Plan plan;
  const bool is_job_wide = engine_.job_routes.governs(family);
  if (is_job_wide) {
    plan = engine_.job_routes.plan(call, state);
  } else if (is_small) {
    plan = choose(now->model, call, state);
  } else {
    const host::QuietFloatingPoint quiet;
    if (awaits_calibration(*now, family, mode)) {
      calibrate_if_worthwhile(*now, call);
      now = &snapshot();
      state = state_for(*now, family, mode);
    }
    plan = plan_with_experience(*now, call, state);
  }

  Result result{decision_for(plan)};
  Decision& decision = result.decision;
  const host::Executor executor = host_.preferring(plan.provider);
  const calibration::Stopwatch clock;
  double device_seconds = 0;
  // The device gets only what the host could finish.
  if (plan.side == Side::gpu && executor.supports(call)) {
    try_device(call, result, device_seconds);
    if (decision.reason == Reason::no_device) {
      wait_out_exit();
    }
  } else {
    decision.side = Side::cpu;
  }
  if (decision.side == Side::cpu) {
    result.info =
        on_host.run != nullptr ? on_host.run(executor, on_host.closure) : executor.run(call);
  }
  decision.measured = Seconds(clock.seconds());

  // A redo counts against the device in full, so input that is always redone stops going there.
  // A factorization that stops early says nothing about its time.
  if (!is_small && !is_job_wide &&
      (decision.redone() || (decision.side == plan.side && result.info == 0))) {
    learn(call, plan, state,
          decision.side == Side::gpu ? device_seconds : decision.measured.count());
  }
  engine_.trace.record(call, decision);
  engine_.summary.record(call, decision);
  return result;
}

double Router::bypass_flops(Family family) {
  const Snapshot& now = snapshot();
  const Mode mode = engine_.options.mode;
  const State state = state_for(now, family, mode);
  constexpr double everything = std::numeric_limits<double>::max();
  if (state.turned_off) {
    return everything;
  }
  if (engine_.trace.is_on() || engine_.summary.is_on() ||
      (mode == Mode::gpu && state.device != DeviceState::absent)) {
    return -1;
  }
  if (engine_.job_routes.governs(family)) {
    return engine_.job_routes.host_only_flops(family);
  }
  if (awaits_calibration(now, family, mode)) {
    const std::lock_guard lock(mutex_);
    return std::max(demand_.uncounted_flops(family), now.host_only_flops[family.index()]);
  }
  const bool contested = mode == Mode::automatic && state.device != DeviceState::absent &&
                         now.model.knows_host(family) && now.model.knows_device(family);
  return contested ? now.host_only_flops[family.index()] : everything;
}

}  // namespace breakeven::dispatch
