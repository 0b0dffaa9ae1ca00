#include "engine/router.hpp"

#include "basics/variables.hpp"
#include "calibration/timing.hpp"
#include "offload/offload.hpp"
#include "system/guards.hpp"

namespace breakeven::engine {

Router::Router(Engine& engine, HostSide host, Mode mode)
    : engine_(engine), host_(std::move(host)), mode_(mode), identity_(engine.machine) {
  identity_.blas = host_.blas->name();
}

void Router::calibrate(CalibrationRequest request) {
  request.uses_device = request.uses_device && mode_ != Mode::cpu;
  engine::calibrate(engine_, host_, identity(), std::move(request));
}

void Router::book(Flight& flight, bool may_wait) {
  flight.booking.reset();
  const auto choosing = engine_.fleet.lock_choice();
  flight.plan = plan_for(flight, may_wait);
  if (flight.plan.side == Side::gpu) {
    // With no model, calls at least take turns.
    flight.booking.emplace(engine_.fleet, flight.plan.device,
                           flight.plan.gpu_seconds.value_or(1e-3));
  }
}

// A sample wakes the BLAS's threads, so it is timed only if it can change something.
bool Router::sample_host(Flight& flight) try {
  const Call& call = flight.call;
  const Model& model = snapshot().host_model();
  if (!engine_.presumes || flight.mode == Mode::gpu || model.knows_host(family_of(call)) ||
      (!host_.eigen && !flight.plan.cpu.is_guess())) {
    return false;
  }
  // The rate that is presumed is a fast host's, and few are this many times faster still.
  constexpr double clear_lead = 3;
  if (const Plan& plan = flight.plan;
      !host_.eigen && plan.side == Side::gpu && plan.gpu_ceiling_seconds &&
      *plan.cpu_seconds >
          clear_lead * (*plan.gpu_ceiling_seconds +
                        engine_.starter.wait_seconds(call, engine_.fleet.state(), true))) {
    return false;
  }
  const calibration::Stopwatch clock;
  const bool has_new_rate =
      !model.knows_host({Routine::gemm, call.scalar}) && host_gauge_.sample_gemm(call);
  if (has_new_rate) {
    flight.plan = plan_for(flight, true);
  }
  const bool has_sampled = check_guess(call, flight.plan) || has_new_rate;
  if (has_sampled) {
    engine_.summary.note_cost(calibration_cost, clock.seconds());
  }
  return has_sampled;
} catch (const std::bad_alloc&) {
  return true;  // The call itself may need no memory, so it goes ahead.
}

// A guess is checked before a call stays on the host, and before one that is not long waits for a
// start. The call takes from one to two times what its samples give.
bool Router::check_guess(const Call& call, const Plan& plan) {
  const bool only_substitutes = has(call, Trait::solves) && !has(call, Trait::factors);
  if (!plan.cpu.is_guess() || !plan.gpu_ceiling_seconds || plan.reason == Reason::retry ||
      !(has(call, Trait::factors_items) || (spec_of(call).is_lapack() && !only_substitutes))) {
    return false;
  }
  const DeviceState state = engine_.fleet.state();
  const double wait = engine_.starter.wait_seconds(call, state, !plan.gpu.is_presumed);
  const double telling = std::max(*plan.gpu_ceiling_seconds + wait, Ledger::early_host_seconds);
  const bool on_cpu = plan.side == Side::cpu;
  if (!on_cpu && (state == DeviceState::ready || *plan.cpu_seconds > 2 * telling)) {
    return false;
  }
  engine_.starter.foresee(call, plan, *plan.cpu_seconds);
  const std::optional<double> least = host_gauge_.sample_call(call, plan.provider, telling, on_cpu);
  if (least && (on_cpu ? *least > telling : 2 * *least < telling)) {
    Plan sampled = plan;
    sampled.side = Side::cpu;
    engine_.history.observe(*plan.key, sampled, on_cpu ? *least : 2 * *least, Method::any);
  } else if (least) {
    engine_.starter.foresee(call, plan, *least);
  }
  return least.has_value();
}

void Router::settle(Flight& flight) {
  const system::QuietFloatingPoint quiet;
  const Plan& plan = flight.plan;
  Starter& starter = engine_.starter;
  book(flight);
  if (sample_host(flight)) {
    book(flight);
  }
  if (plan.reason == Reason::start_up) {
    starter.foresee(flight.call, plan, *plan.cpu_seconds);
  }
  // A start, and then a check, may each change the plan.
  for (int step = 0; starter.must_prepare(flight.call, plan); ++step) {
    flight.booking.reset();
    const bool may_go_on =
        step < 2 && starter.prepare(flight.call, plan, host_.preferring(Provider::blas));
    flight.exit.give_way();
    book(flight, may_go_on);
  }
  if (flight.booking) {
    starter.pass_up_spare(flight.booking->queued_seconds());
  }
}

Decision Router::predict(const Call& call, Mode mode) {
  const system::QuietFloatingPoint quiet;
  Flight flight{call, mode};
  if (const std::optional<Plan> fixed = fixed_plan(flight)) {
    return decision_for(*fixed);
  }
  if (mode != Mode::cpu) {
    engine_.starter.look();
  }
  flight.plan = plan_for(flight, true);
  return decision_for(sample_host(flight) ? plan_for(flight, true) : flight.plan);
}

void Router::learn(const Flight& flight, double seconds, Method ran) {
  const system::QuietFloatingPoint quiet;
  const Call& call = flight.call;
  const Plan& plan = flight.plan;
  const Snapshot& now = snapshot();
  if (plan.side == Side::cpu && !now.host_model().knows_host(family_of(call))) {
    host_gauge_.observe(call, plan.provider, seconds);
  }
  if (!plan.key || plan.reason == Reason::turned_off) {
    return;
  }
  // One short call that was held up, as by a cold disk, must not start the device.
  if (plan.side == Side::cpu && plan.cpu.is_guess()) {
    seconds = std::min(seconds, Ledger::least_counted_seconds + 10 * slowest_host_seconds(call));
  }
  engine_.starter.observe(call, plan, seconds, now.saved_failure.has_value());
  // A call that shared its device's link with others took longer than it would alone.
  if ((flight.booking && flight.booking->was_shared()) || !plan.cpu_seconds) {
    return;
  }
  engine_.history.observe(*plan.key, plan, seconds, ran);
  const std::lock_guard lock(mutex_);
  if (const auto found = split_experience_.find(key_for(now, call));
      found != split_experience_.end() && flight.residents == nullptr) {
    found->second.observe_whole(call, seconds);
  }
}

double Router::try_device(std::size_t device, const Call& call, Residents* residents,
                          Outcome& outcome, bool has_company) {
  Decision& decision = outcome.decision;
  decision.side = Side::cpu;
  const fleet::ExitPass pass;
  const bool has_started = engine_.fleet[device].state() == DeviceState::ready;
  const calibration::Stopwatch start_up;
  const auto active =
      pass && !engine_.fatal_calls.includes(call) ? engine_.fleet[device].start() : nullptr;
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
  offload::Outcome ran;
  const double seconds = seconds_of([&] {
    ran = offload::run(*active, with_twins.value_or(call), limits,
                       host_.preferring(decision.provider), false, fetch_inputs);
  });
  if (ran.side == Side::cpu && ran.wrote_twin) {
    fetch_inputs(true);
  }
  if (engine_.fleet[device].client() != nullptr) {
    engine_.fatal_calls.observe(call, ran.redo == Redo::device_failure && active->retired());
  }
  decision.side = ran.side;
  decision.redo = ran.redo;
  decision.redo_message = std::move(ran.message);
  outcome.info = ran.info;
  outcome.method = ran.method;
  if (ran.method != Method::any) {
    decision.method = name_of(ran.method);
  }
  return seconds;
}

double Router::run_whole(Flight& flight, const Request& request, Outcome& outcome) {
  const Call& call = flight.call;
  Decision& decision = outcome.decision;
  const host::Executor executor = host_.preferring(flight.plan.provider);
  double seconds = 0;
  // The device gets only what the host could finish.
  const bool goes_to_device = flight.plan.side == Side::gpu && executor.supports(call);
  decision.side = Side::cpu;
  if (goes_to_device && request.prepare) {
    seconds += seconds_of(
        [&] { decision.redo = request.prepare() == 0 ? Redo::none : Redo::non_finite_input; });
  }
  if (goes_to_device && !decision.redone()) {
    seconds +=
        try_device(flight.plan.device, with_method(call, flight.plan.method), flight.residents,
                   outcome, flight.booking && flight.booking->was_shared());
    if (decision.reason == Reason::no_device) {
      fleet::wait_out_exit();
    }
  }
  if (request.finish && decision.side != Side::cpu) {
    seconds += seconds_of([&] {
      if (outcome.info != 0 || request.finish() != 0) {
        decision.side = Side::cpu;
        decision.redo = decision.redone() ? decision.redo : Redo::near_threshold;
      }
    });
  }
  if (decision.side == Side::cpu) {
    if (flight.residents != nullptr) {
      flight.residents->move_to_host(false);
    }
    flight.exit.give_way();
    outcome.ran_own_call = static_cast<bool>(request.own_call);
    seconds += seconds_of(
        [&] { outcome.info = request.own_call ? request.own_call() : executor.run(call); });
  }
  if (flight.residents != nullptr) {
    flight.residents->finish(decision.side == Side::gpu, outcome.info == 0);
  }
  return seconds;
}

Outcome Router::route_and_run(Flight& flight, const Request& request) {
  const Call& call = flight.call;
  const std::optional<Plan> fixed = fixed_plan(flight);
  if (flight.mode != Mode::cpu && (!fixed || fixed->side == Side::gpu)) {
    const system::QuietFloatingPoint quiet;
    engine_.starter.look();
  }
  if (fixed) {
    flight.plan = *fixed;
  } else {
    settle(flight);
  }
  const Plan& plan = flight.plan;
  Outcome outcome{decision_for(plan)};
  Decision& decision = outcome.decision;
  const bool is_contested = plan.key && !engine_.rank &&
                            (plan.reason == Reason::faster || plan.reason == Reason::too_close);
  if (const auto split = request.split.value_or(is_contested)
                             ? plan_split(flight, request.split.has_value())
                             : std::nullopt) {
    flight.booking.reset();
    decision.reason = request.split ? Reason::forced : Reason::faster;
    decision.measured = Seconds(seconds_of([&] { run_split(call, *split, decision); }));
    return outcome;
  }
  double seconds = 0;
  decision.measured = Seconds(seconds_of([&] { seconds = run_whole(flight, request, outcome); }));
  // A redo counts against the device in full, so input that is always redone stops going there.
  // A factorization that stops early says nothing about its time.
  if (!fixed && (decision.redone() || (decision.side == plan.side && outcome.info == 0))) {
    learn(flight, seconds, outcome.method);
  }
  return outcome;
}

Outcome Router::run(const Call& call, const Request& request) {
  const HostCopies* copies = request.copies;
  const double before = copies != nullptr && copies->before ? seconds_of(copies->before) : 0;
  Outcome outcome = run_with_copies(call, request);
  Decision& decision = outcome.decision;
  if (copies != nullptr) {
    const double after = copies->after && outcome.info == 0 ? seconds_of(copies->after) : 0;
    const system::QuietFloatingPoint quiet;
    decision.measured += Seconds(before + after);
    for (std::optional<Seconds>* predicted : {&decision.predicted_cpu, &decision.predicted_gpu}) {
      if (*predicted) {
        **predicted += Seconds(snapshot().host_model().copy_seconds(copies->bytes));
      }
    }
  }
  engine_.tally.record(family_of(call), decision);
  if (engine_.summary.is_on()) {
    engine_.summary.note_server(engine_.fleet.server_status());
  }
  for (tracing::Trace* trace : {&engine_.trace, &engine_.summary}) {
    if (trace->is_on()) {
      trace->record(call, decision, outcome.repeats, identity_.blas, host_.blas->threads());
    }
  }
  return outcome;
}

}  // namespace breakeven::engine
