#include "engine/router.hpp"

#include "basics/hash.hpp"
#include "basics/variables.hpp"
#include "calibration/timing.hpp"
#include "fleet/exit_gate.hpp"
#include "offload/offload.hpp"
#include "system/guards.hpp"

#include <algorithm>
#include <limits>

namespace breakeven::engine {

Router::Router(Engine& engine, HostSide host, Mode mode)
    : engine_(engine), host_(std::move(host)), mode_(mode), identity_(engine.machine) {
  identity_.blas = host_.blas->name();
}

HostIdentity Router::identity() const {
  HostIdentity now = identity_;
  now.blas_threads = host_.blas->threads();
  return now;
}

std::uint64_t Router::key_for(const Snapshot& now, const Call& call, std::size_t device,
                              Provider provider) {
  return Hash()
      .add(learning_key(call) | std::uint64_t{device} << 40U |
           static_cast<std::uint64_t>(provider) << 48U)
      .add(now.model_of(device).fingerprint(family_of(call)))
      .value();
}

State Router::state_for(const Snapshot& now, Family family, Mode mode, std::size_t device) const {
  State state{mode, engine_.fleet[device].state(), !engine_.routed[family.index()]};
  state.forced_methods = engine_.forced_methods;
  if (now.saved_failure && mode != Mode::gpu) {
    state.device = DeviceState::absent;
  } else if (engine_.options.reproducible && state.device != DeviceState::absent) {
    state.device = DeviceState::ready;  // Whether it has started is a matter of timing.
  }
  return state;
}

void Router::plan_with_experience(const Snapshot& now, const Call& call, Route& route) {
  const Model& model = now.model_of(route.device);
  State& state = route.state;
  const HostRate host_rate = route.host_rate.value_or(HostRate{});
  if (engine_.options.reproducible || state.mode != Mode::automatic) {
    route.plan = choose(model, call, state);
  } else {
    route.key = key_for(now, call, route.device, host_rate.provider);
    const Experience experience = engine_.history.experience(route.key);
    state.correction = experience.correction();
    if (route.host_rate && state.device != DeviceState::absent && !state.turned_off) {
      state.gauge = engine_.history.gauge();
      state.correction =
          seeded(state.correction, model, call, host_rate.flops_per_second, *state.gauge);
    }
    if (engine_.starts_early) {
      state.wait_seconds = wait_seconds(now, call, route);
    }
    route.plan = choose(model, call, state);
    if (state.device == DeviceState::ready && state.wait_seconds.value_or(0) == 0) {
      route.plan = experience.with_retry(route.plan, state.correction);
    }
  }
  if (host_rate.provider == Provider::eigen && !model.knows_host(family_of(call))) {
    route.plan.provider = Provider::eigen;
  }
}

// A device with no model counts as slower than any that has one.
std::size_t Router::least_loaded(const Snapshot& now, const Call& call) {
  fleet::Fleet& fleet = engine_.fleet;
  std::size_t best = fleet.lead();
  std::pair<bool, double> soonest{true, std::numeric_limits<double>::max()};
  for (std::size_t number = 0; fleet.size() > 1 && number < fleet.size(); ++number) {
    const Model& model = now.model_of(number);
    const Tiling tiling = model.knows_device(family_of(call)) ? model.tiling(call) : Tiling{};
    const std::pair end{!tiling.fits,
                        fleet.backlog_seconds(number) +
                            (tiling.fits ? model.device_cost(call, tiling).seconds : 0)};
    if (fleet[number].state() == DeviceState::ready && end < soonest) {
      best = number;
      soonest = end;
    }
  }
  return best;
}

bool Router::find_fixed_route(const Snapshot& now, const Call& call, Mode mode, bool is_stranded,
                              Route& route) {
  const Family family = family_of(call);
  const auto is_below_notice = [&] {
    return flops(call) <= now.host_only_flops[family.index()] ||
           (engine_.estimates && flops(call) <= unheeded_flops(family) &&
            awaits_calibration(now, family, mode));
  };
  const bool is_job_wide = engine_.job_routes.governs(family);
  const bool has_hosts_signs = mode == Mode::automatic && engine_.sign_rule.keeps_on_host(call);
  route.is_fixed = is_job_wide || is_trivial(call) || has_hosts_signs ||
                   (mode != Mode::gpu && !is_stranded && is_below_notice());
  // A method may hold several copies of its operands on the device, and one on the host.
  constexpr double most_copies = 8;
  const bool is_cramped = !route.is_fixed && !is_stranded &&
                          system::is_short_of_addresses(most_copies * operand_bytes(call));
  route.is_fixed = route.is_fixed || is_cramped;
  if (route.is_fixed) {
    route.device = engine_.fleet.lead();
    route.state = state_for(now, family, mode, route.device);
    route.plan = is_job_wide ? engine_.job_routes.plan(call, route.state)
                             : choose(now.model_of(route.device), call, route.state);
  }
  if ((has_hosts_signs || is_cramped) && route.plan.side == Side::gpu) {
    route.plan.side = Side::cpu;
    route.plan.reason = is_cramped ? Reason::too_large : Reason::too_close;
  }
  return route.is_fixed;
}

Decision Router::predict(const Call& call, Mode mode) {
  const system::QuietFloatingPoint quiet;
  const Snapshot& now = snapshot();
  Route route;
  if (!find_fixed_route(now, call, mode, false, route)) {
    if (engine_.estimates && awaits_calibration(now, family_of(call), mode)) {
      route.host_rate = host_rate_for(now, call, mode);
    }
    do {
      route.device = engine_.fleet.lead();
      route.state = state_for(now, family_of(call), mode, route.device);
      plan_with_experience(now, call, route);
    } while (engine_.starts_early && mode == Mode::automatic && sample_host(call, route));
  }
  return decision_for(route.plan);
}

void Router::find_route(const Call& call, Mode mode, const residency::ResidentCall* residents,
                        Route& route) {
  const Family family = family_of(call);
  const Snapshot& now = snapshot();
  if (find_fixed_route(now, call, mode, residents != nullptr && residents->has_stranded_input(),
                       route)) {
    return;
  }
  const system::QuietFloatingPoint quiet;
  const bool lacks_curves = awaits_calibration(now, family, mode);
  if (lacks_curves && !engine_.estimates) {
    calibrate_if_worthwhile(now, call);
  } else if (lacks_curves && !engine_.is_calibrating_here()) {
    route.host_rate = host_rate_for(now, call, mode);
  }
  plan_route(call, mode, residents, route);
  while (engine_.starts_early && mode == Mode::automatic &&
         (await_device(call, route) || look_ahead(call, route) || sample_host(call, route))) {
    route.exit.give_way();
    plan_route(call, mode, residents, route);
  }
}

void Router::plan_route(const Call& call, Mode mode, const residency::ResidentCall* residents,
                        Route& route) {
  const Family family = family_of(call);
  const Snapshot& now = snapshot();
  fleet::Fleet& fleet = engine_.fleet;
  const auto choosing = fleet.lock_choice();
  const auto home = residents != nullptr ? fleet.number_of(residents->home().get()) : std::nullopt;
  route.device =
      home && fleet[*home].state() == DeviceState::ready ? *home : least_loaded(now, call);
  route.state = state_for(now, family, mode, route.device);
  route.state.moves.has_stranded_input = residents != nullptr && residents->has_stranded_input();
  plan_with_experience(now,
                       residents == nullptr
                           ? call
                           : residents->priced(fleet[route.device].started(),
                                               limits_on(route.device, family), route.state.moves),
                       route);
  if (route.plan.side == Side::gpu) {
    // With no model, calls at least take turns.
    const double seconds = route.plan.gpu_seconds.value_or(1e-3);
    fleet.pass_up(std::min(fleet.backlog_seconds(route.device), seconds));
    route.booking.emplace(fleet, route.device, seconds);
  }
}

void Router::learn(const Call& call, const Route& route, double seconds, Method ran) {
  const system::QuietFloatingPoint quiet;
  const Plan& plan = route.plan;
  const Snapshot& now = snapshot();
  if (engine_.starts_early) {
    look_back(call, route, seconds);
  } else if (plan.reason == Reason::start_up) {
    engine_.fleet[route.device].pass_up(seconds - *plan.gpu_seconds,
                                        start_up_seconds(now, route.device));
  }
  const bool unmeasured = awaits_calibration(now, family_of(call), route.state.mode);
  // A call that shared its device's link with others took longer than it would alone.
  const bool is_telling = route.state.mode == Mode::automatic && !engine_.options.reproducible &&
                          !(route.booking && route.booking->was_shared());
  if (is_telling && (!unmeasured || route.state.gauge)) {
    engine_.history.observe(route.key, plan, route.state.correction, seconds, ran);
  }
  if (route.host_rate && plan.side == Side::cpu) {
    host_gauge_.observe(call, seconds);
  }
  const std::lock_guard lock(mutex_);
  if (unmeasured && (plan.side == Side::cpu || !route.host_rate)) {
    demand_.observe(call, seconds);
  } else if (const auto found = split_experience_.find(key_for(now, call));
             is_telling && found != split_experience_.end() &&
             !residency::ResidentCall::applies_to(call)) {
    found->second.observe_whole(call, seconds);
  }
}

Limits Router::limits_on(std::size_t device, Family family) {
  const auto started = engine_.fleet[device].started();
  const auto& measured = snapshot().model_of(device).device();
  const std::size_t memory_bytes = started    ? started->device().identity().memory_bytes
                                   : measured ? measured->memory_bytes
                                              : 0;
  const Limits limits = engine_.limits(memory_bytes, family);
  return measured ? tuned(limits, measured->link) : limits;
}

double Router::try_device(std::size_t device, const Call& call, residency::ResidentCall* residents,
                          Result& result, bool has_company) {
  Decision& decision = result.decision;
  decision.side = Side::cpu;
  const fleet::ExitPass pass;
  const bool has_started = engine_.fleet[device].has_started();
  const calibration::Stopwatch start_up;
  const auto active = pass ? engine_.fleet[device].start() : nullptr;
  if (!has_started && active) {
    engine_.summary.note_cost(start_up_in_call_cost, start_up.seconds());
  }
  if (!active) {
    decision.reason = Reason::no_device;
    return 0;
  }
  Limits limits = limits_on(device, family_of(call));
  // Calls that run together overlap each other, and whole matrices cross the link faster than
  // panels.
  if (has_company && limits.tile == 0 && pipeline_of(call) == Pipeline::product && call.a.pinned &&
      call.b.pinned) {
    limits.tile = std::max({call.m, call.n, call.k});
  }
  Moves unused;
  if (!offload::can_run(*active,
                        residents != nullptr
                            ? with_method(residents->priced(active, limits, unused), call.method)
                            : call,
                        limits)) {
    decision.reason = Reason::too_large;
    return 0;
  }
  std::optional<Call> with_twins;
  offload::FetchInputs fetch_inputs;
  if (residents != nullptr) {
    try {
      with_twins = with_method(residents->move_to(active, limits), call.method);
    } catch (const DeviceError& error) {
      decision.redo = Redo::device_failure;
      decision.redo_message = error.what();
      return 0;
    }
    fetch_inputs = [&](bool wrote_twin) { residents->move_to_host(wrote_twin); };
  }
  const calibration::Stopwatch clock;
  offload::Outcome outcome = offload::run(*active, with_twins ? *with_twins : call, limits,
                                          host_.preferring(decision.provider), false, fetch_inputs);
  const double seconds = clock.seconds();
  if (outcome.side == Side::cpu && outcome.wrote_twin) {
    fetch_inputs(true);
  }
  decision.side = outcome.side;
  decision.redo = outcome.redo;
  decision.redo_message = std::move(outcome.message);
  result.info = outcome.info;
  result.method = outcome.method;
  if (outcome.method != Method::any) {
    decision.method = name_of(outcome.method);
  }
  return seconds;
}

double Router::run_whole(const Call& call, Route& route, residency::ResidentCall* residents,
                         const Request& request, Result& result) {
  Decision& decision = result.decision;
  const host::Executor executor = host_.preferring(route.plan.provider);
  double seconds = 0;
  // The device gets only what the host could finish.
  const bool goes_to_device = route.plan.side == Side::gpu && executor.supports(call);
  if (goes_to_device && request.prepare) {
    const calibration::Stopwatch clock;
    decision.redo = request.prepare() == 0 ? Redo::none : Redo::non_finite_input;
    seconds = clock.seconds();
  }
  if (goes_to_device && !decision.redone()) {
    seconds += try_device(route.device, with_method(call, route.plan.method), residents, result,
                          route.booking && route.booking->was_shared());
    if (decision.reason == Reason::no_device) {
      fleet::wait_out_exit();
    }
    if (request.finish && decision.side != Side::cpu) {
      const calibration::Stopwatch clock;
      if (result.info != 0 || request.finish() != 0) {
        decision.side = Side::cpu;
        decision.redo = decision.redone() ? decision.redo : Redo::near_threshold;
      }
      seconds += clock.seconds();
    }
  } else {
    decision.side = Side::cpu;
  }
  if (decision.side == Side::cpu) {
    if (residents != nullptr) {
      residents->move_to_host(false);
    }
    route.exit.give_way();
    const calibration::Stopwatch clock;
    result.ran_own_call = static_cast<bool>(request.own_call);
    result.info = request.own_call ? request.own_call() : executor.run(call);
    seconds += clock.seconds();
  }
  if (residents != nullptr) {
    residents->finish(decision.side == Side::gpu, result.info == 0);
  }
  return seconds;
}

Result Router::route_and_run(const Call& call, const Request& request) {
  const Mode mode = request.mode.value_or(mode_);
  const std::optional<bool> split = request.split;
  std::optional<residency::ResidentCall> held;
  residency::ResidentCall* residents =
      residency::ResidentCall::applies_to(call) ? &held.emplace(call) : nullptr;
  Route route;
  find_route(call, mode, residents, route);
  Result result{decision_for(route.plan)};
  Decision& decision = result.decision;

  const bool is_contested =
      route.plan.reason == Reason::faster || route.plan.reason == Reason::too_close;
  if (pipeline_of(call) == Pipeline::product && residents == nullptr && !is_trivial(call) &&
      mode != Mode::cpu && !route.state.turned_off &&
      split.value_or(is_contested && !route.is_fixed && !engine_.options.reproducible &&
                     !engine_.rank)) {
    const system::QuietFloatingPoint quiet;
    if (split) {
      engine_.fleet.start_all();
    }
    route.split = plan_split(snapshot(), call, route, split.has_value());
  }

  const calibration::Stopwatch clock;
  if (route.split) {
    route.booking.reset();
    decision.reason = split ? Reason::forced : Reason::faster;
    run_split(call, *route.split, decision);
    decision.measured = Seconds(clock.seconds());
  } else {
    const double seconds = run_whole(call, route, residents, request, result);
    decision.measured = Seconds(clock.seconds());
    // A redo counts against the device in full, so input that is always redone stops going there.
    // A factorization that stops early says nothing about its time.
    if (!route.is_fixed &&
        (decision.redone() || (decision.side == route.plan.side && result.info == 0))) {
      learn(call, route, seconds, result.method);
    }
  }
  return result;
}

Result Router::run_with_copies(const Call& call, const Request& request) {
  const auto timed = [](const std::function<void()>& copy) {
    const calibration::Stopwatch clock;
    if (copy) {
      copy();
    }
    return Seconds(clock.seconds());
  };
  const Seconds before = timed(request.copies->before);
  Result result = route_and_run(call, request);
  const Seconds after = result.info == 0 ? timed(request.copies->after) : Seconds(0);
  const system::QuietFloatingPoint quiet;
  Decision& decision = result.decision;
  decision.measured += before + after;
  for (std::optional<Seconds>* predicted : {&decision.predicted_cpu, &decision.predicted_gpu}) {
    if (*predicted) {
      **predicted += Seconds(snapshot().host_model().copy_seconds(request.copies->bytes));
    }
  }
  return result;
}

Result Router::run(const Call& call, const Request& request) {
  Result result =
      request.copies != nullptr ? run_with_copies(call, request) : route_and_run(call, request);
  engine_.tally.record(family_of(call), result.decision);
  for (Trace* trace : {&engine_.trace, &engine_.summary}) {
    if (trace->is_on()) {
      trace->record(call, result.decision, identity_.blas, host_.blas->threads());
    }
  }
  return result;
}

double Router::unheeded_flops(Family family) {
  const std::lock_guard lock(mutex_);
  return std::max(demand_.uncounted_flops(family), engine_.estimates ? least_estimated_flops : 0);
}

double Router::bypass_flops(Family family, std::optional<Mode> requested) {
  const Snapshot& now = snapshot();
  const Mode mode = requested.value_or(mode_);
  const State state = state_for(now, family, mode, engine_.fleet.lead());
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
    return std::max(unheeded_flops(family), now.host_only_flops[family.index()]);
  }
  // With another count of the BLAS's threads there may be a model, so large calls must be seen. So
  // must those that a forked worker makes without its parent's device.
  constexpr double unmeasured_flops = 1e8;
  if (mode != Mode::automatic || state.device == DeviceState::absent) {
    const bool is_deprived =
        mode == Mode::automatic && engine_.estimates && engine_.fleet.leader().is_parents();
    return is_deprived ? unmeasured_flops : everything;
  }
  const Model& model = now.model_of(engine_.fleet.lead());
  return model.knows_host(family) && model.knows_device(family)
             ? now.host_only_flops[family.index()]
             : unmeasured_flops;
}

}  // namespace breakeven::engine
