// The Router's part in keeping operands: what a copy would cost, and what it would have saved.
#include "engine/router.hpp"
#include "routines/keeping.hpp"
#include "system/guards.hpp"

namespace breakeven::engine {
namespace {

/// A device that was found slow is only tried again on a matrix that is watched, so this goes by
/// its best.
double hoped_gain(const Plan& plan, double host_seconds) {
  if (!plan.gpu_ceiling_seconds) {
    return 0;
  }
  const double best = plan.seconds_at_best(Side::gpu);
  return host_seconds > best * *plan.gpu_ceiling_seconds / *plan.gpu_seconds ? host_seconds - best
                                                                             : 0;
}

}  // namespace

residency::Keeper::Terms Router::keeping_terms(const Call& call, Mode mode) {
  // The rest of the budget is for the calls that use the copy.
  constexpr double most_share = 0.875;
  const Family family = family_of(call);
  const std::size_t lead = engine_.fleet.lead();
  const Model& model = snapshot().model_of(lead);
  const Gauge gauge = engine_.history.gauge();
  const std::size_t budget = limits_on(lead, family).device_bytes;
  constexpr double sample_bytes = 1 << 28;
  // A copy changes which kernels run, and whether there is one depends on timing.
  return {.may_keep = engine_.options.keep && !engine_.options.reproducible && mode != Mode::cpu &&
                      engine_.routed[family.index()] &&
                      engine_.fleet.state() != DeviceState::absent,
          .is_forced = mode == Mode::gpu,
          .counts_repeats = engine_.trace.is_on() || engine_.summary.is_on(),
          .upload_bytes_per_second =
              sample_bytes / model.transfer_seconds(&LinkProfile::upload, sample_bytes, 0, gauge),
          .most_bytes = most_share * static_cast<double>(budget)};
}

double Router::gain_by_keeping(Flight& flight, std::span<const Keeper::Use> uses,
                               const Decision& ran) {
  flight.as_if_kept = uses;
  const Plan ideal = plan_for(flight, true);
  if (!ideal.gpu_ceiling_seconds) {
    return 0;
  }
  // On the device, only the difference of two predictions is free of the model's own error.
  return ran.side != Side::cpu && flight.plan.gpu_seconds
             ? std::max(*flight.plan.gpu_seconds - *ideal.gpu_seconds, 0.0)
             : hoped_gain(ideal, ran.measured.count());
}

void Router::account_for(Flight& flight, std::span<const Keeper::Use> uses,
                         const Keeper::Terms& terms, Outcome& outcome) try {
  const system::QuietFloatingPoint quiet;
  Decision& decision = outcome.decision;
  const bool on_device = decision.side == Side::gpu;
  const bool is_awaited =
      decision.reason == Reason::start_up ||
      (flight.plan.side == Side::cpu && hoped_gain(flight.plan, decision.measured.count()) > 0);
  double bytes = 0;
  for (const Keeper::Use& use : uses) {
    outcome.repeats = std::max(outcome.repeats, use.repeats);
    bytes += use.copy ? 0 : use.bytes;
    if (use.copy) {
      decision.kept = decision.kept || (on_device && use.copy->status().device);
      engine_.keeper.settle(use, terms, on_device, is_awaited);
    }
  }
  std::vector<Keeper::Use> unkept;
  std::ranges::copy_if(uses, std::back_inserter(unkept), [](const auto& use) { return !use.copy; });
  const double gain = terms.may_keep && !unkept.empty() && !decision.redone()
                          ? gain_by_keeping(flight, unkept, decision)
                          : 0;
  for (const Keeper::Use& use : unkept) {
    const double share = gain * use.bytes / bytes;
    engine_.keeper.pass_up(use, terms, share);
    if (!use.refusal.empty() && use.repeats > 1 && share > 0) {
      engine_.summary.note_unwatched(use.refusal, share);
    }
  }
} catch (const std::bad_alloc&) {
  // The call has its result.
}

Outcome Router::run_with_copies(const Call& given, const Request& request) {
  const Mode mode = request.mode.value_or(mode_);
  Keeper::Terms terms;
  std::vector<Keeper::Use> uses;
  std::optional<Call> attached;
  std::optional<Residents> held;
  if (!request.split && !is_trivial(given) &&
      (may_keep(given, Slot::a) || may_keep(given, Slot::b))) {
    const system::QuietFloatingPoint quiet;
    try {
      terms = keeping_terms(given, mode);
      uses = engine_.keeper.attach(attached.emplace(given), terms);
      if (Residents::applies_to(*attached)) {
        held.emplace(*attached);
      }
    } catch (const std::bad_alloc&) {
      attached.reset();
      uses.clear();
    }
  }
  const Call& call = attached ? *attached : given;
  if (!held && Residents::applies_to(call)) {
    held.emplace(call);
  }
  Flight flight{call, mode, held ? &*held : nullptr};
  Outcome outcome = route_and_run(flight, request);
  if (!uses.empty()) {
    account_for(flight, uses, terms, outcome);
  }
  return outcome;
}

}  // namespace breakeven::engine
