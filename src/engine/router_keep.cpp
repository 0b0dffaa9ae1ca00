// The Router's part in keeping operands: what a copy would cost, and what it would have saved.
#include "engine/router.hpp"
#include "routines/keeping.hpp"
#include "system/guards.hpp"

namespace breakeven::engine {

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
             : ideal.gain_over(ran.measured.count());
}

Outcome Router::run_with_copies(Call call, const Request& request) {
  const Mode mode = request.mode.value_or(mode_);
  Keeper::Terms terms;
  std::vector<Keeper::Use> uses;
  if (!request.split && !is_trivial(call) && (may_keep(call, Slot::a) || may_keep(call, Slot::b))) {
    const system::QuietFloatingPoint quiet;
    terms = keeping_terms(call, mode);
    uses = engine_.keeper.attach(call, terms);
  }
  std::optional<Residents> held;
  Flight flight{call, mode, Residents::applies_to(call) ? &held.emplace(call) : nullptr};
  Outcome outcome = route_and_run(flight, request);
  if (uses.empty()) {
    return outcome;
  }
  const system::QuietFloatingPoint quiet;
  Decision& decision = outcome.decision;
  const bool on_device = decision.side == Side::gpu;
  double bytes = 0;
  for (const Keeper::Use& use : uses) {
    outcome.repeats = std::max(outcome.repeats, use.repeats);
    bytes += use.copy ? 0 : use.bytes;
    if (use.copy) {
      decision.kept = decision.kept || (on_device && use.copy->status().device);
      engine_.keeper.settle(use, terms, on_device, decision.reason == Reason::start_up);
    }
  }
  std::erase_if(uses, [](const Keeper::Use& use) { return use.copy != nullptr; });
  const double gain = terms.may_keep && !uses.empty() && !decision.redone()
                          ? gain_by_keeping(flight, uses, decision)
                          : 0;
  for (const Keeper::Use& use : uses) {
    const double share = gain * use.bytes / bytes;
    engine_.keeper.pass_up(use, share);
    if (!use.refusal.empty() && use.repeats > 1 && share > 0) {
      engine_.summary.note_unwatched(use.refusal, share);
    }
  }
  return outcome;
}

}  // namespace breakeven::engine
