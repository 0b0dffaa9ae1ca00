// The Router's planning: from the profile and the state of the engine to a Plan.
#include "basics/hash.hpp"
#include "calibration/entries.hpp"
#include "engine/router.hpp"
#include "routines/keeping.hpp"
#include "system/guards.hpp"

#include <limits>

namespace breakeven::engine {

/// A presumed time needs a budget before anything is known of the card.
constexpr std::size_t presumed_memory_bytes = std::size_t{16} << 30;

Snapshot::Snapshot(Engine& engine, const HostIdentity& identity, bool has_eigen)
    : version(engine.measurements.version()),
      started_devices(engine.fleet.started_count()),
      in_play(engine.fleet.in_play()) {
  const Profile profile = engine.measurements.profile();
  HostProfile host = calibration::find_host(profile, identity);
  if (!has_eigen) {
    host.eigen.clear();
  }
  for (std::size_t number = 0; number < engine.fleet.size(); ++number) {
    const fleet::DeviceSlot& slot = engine.fleet[number];
    const auto started = slot.started();
    std::optional<DeviceProfile> device = engine.device_entry(profile, slot);
    if (device && !device->failure.empty()) {
      if (number == in_play.front() && !started && engine.knows_card(profile, slot)) {
        saved_failure = {device->name, device->failure};
      }
      device.reset();
    }
    Limits limits = engine.limits(device    ? device->memory_bytes
                                  : started ? started->device().identity().memory_bytes
                                            : presumed_memory_bytes);
    // The profile may have been measured with a newer cuBLAS than this process has.
    limits.may_emulate &= !started || started->device().offers({.method = Method::emulated});
    models.emplace_back(host, device, limits);
  }
}

// A device that has been found since this was taken has no model yet.
const Model& Snapshot::model_of(std::size_t device) const {
  return device < models.size() ? models[device] : Model::unmeasured();
}

double Snapshot::bypass_threshold(Family family) const {
  std::atomic<double>& threshold = thresholds.at(family.index());
  if (threshold == 0) {
    const system::QuietFloatingPoint quiet;
    double least = INFINITY;
    for (const std::size_t number : in_play) {
      least = std::min(least, model_of(number).bypass_threshold(family));
    }
    threshold = std::max(least, std::numeric_limits<double>::min());
  }
  return threshold;
}

const Snapshot& Router::snapshot() {
  const int blas_threads = host_.blas->threads();
  const auto is_fresh = [&](const Snapshot* snapshot) {
    return snapshot != nullptr && snapshot->version == engine_.measurements.version() &&
           snapshot->started_devices == engine_.fleet.started_count() &&
           snapshot->host_model().host().identity.blas_threads == blas_threads;
  };
  if (const Snapshot* now = current_.load(std::memory_order_acquire); is_fresh(now)) {
    return *now;
  }
  const system::QuietFloatingPoint quiet;
  const std::lock_guard lock(mutex_);
  const auto found =
      std::ranges::find_if(snapshots_, [&](const Snapshot& old) { return is_fresh(&old); });
  current_ = found != snapshots_.end()
                 ? &*found
                 : &snapshots_.emplace_back(engine_, identity(), host_.eigen != nullptr);
  return *current_;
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

Limits Router::limits_on(std::size_t device, Family family) {
  const auto started = engine_.fleet[device].started();
  const auto& measured = snapshot().model_of(device).device();
  const std::size_t memory_bytes = started    ? started->device().identity().memory_bytes
                                   : measured ? measured->memory_bytes
                                              : presumed_memory_bytes;
  const Limits limits = engine_.limits(memory_bytes, family);
  return measured ? tuned(limits, measured->link) : limits;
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

std::optional<Plan> Router::fixed_plan(const Flight& flight) {
  // A method may hold several copies of its operands on the device, and one on the host.
  constexpr double most_copies = 8;
  const Call& call = flight.call;
  const Family family = family_of(call);
  const Snapshot& now = snapshot();
  const bool is_stranded = flight.residents != nullptr && flight.residents->has_stranded_input();
  const bool is_job_wide = engine_.job_routes.governs(family);
  const bool has_hosts_signs =
      flight.mode == Mode::automatic && engine_.sign_rule.keeps_on_host(call);
  const bool is_fixed = is_job_wide || is_trivial(call) || has_hosts_signs ||
                        (flight.mode != Mode::gpu && !is_stranded &&
                         screened_flops(call) <= now.bypass_threshold(family));
  const bool is_cramped =
      !is_fixed && !is_stranded && system::is_short_of_addresses(most_copies * operand_bytes(call));
  if (!is_fixed && !is_cramped) {
    return std::nullopt;
  }
  const std::size_t lead = engine_.fleet.lead();
  const State state = state_for(now, family, flight.mode, lead);
  Plan plan =
      is_job_wide ? engine_.job_routes.plan(call, state) : choose(now.model_of(lead), call, state);
  plan.device = lead;
  if ((has_hosts_signs || is_cramped) && plan.side == Side::gpu) {
    plan.side = Side::cpu;
    plan.reason = is_cramped ? Reason::too_large : Reason::too_close;
  }
  return plan;
}

Plan Router::plan_for(const Flight& flight, bool may_wait) {
  const Family family = family_of(flight.call);
  const Snapshot& now = snapshot();
  fleet::Fleet& fleet = engine_.fleet;
  const Residents* residents = flight.residents;
  const auto home = residents != nullptr ? fleet.number_of(residents->home().get()) : std::nullopt;
  const std::size_t device =
      home && fleet[*home].state() == DeviceState::ready ? *home : least_loaded(now, flight.call);
  const Model& model = now.model_of(device);
  State state = state_for(now, family, flight.mode, device);
  state.moves.has_stranded_input = residents != nullptr && residents->has_stranded_input();
  Call call = residents == nullptr ? flight.call
                                   : residents->priced(fleet[device].started(),
                                                       limits_on(device, family), state.moves);
  for (const Keeper::Use& use : flight.as_if_kept) {
    call[use.slot].twin = call[use.slot].data;
  }
  if (engine_.presumes && !model.knows_host(family)) {
    state.host_rate = host_gauge_.rate(call.scalar, model);
  }
  std::optional<std::uint64_t> key;
  Experience experience;
  if (flight.mode == Mode::automatic && !engine_.options.reproducible) {
    key = key_for(now, call, device, state.host_rate.provider);
    experience = engine_.history.experience(*key);
    state.correction = experience.correction();
    // The host's time is the same whether or not the device has copies.
    if (!state.correction.cpu && call.has_twin()) {
      const std::uint64_t plain = key_for(now, flight.call, device, state.host_rate.provider);
      state.correction.cpu = engine_.history.experience(plain).correction().cpu;
    }
    if (engine_.presumes && state.device != DeviceState::absent && !state.turned_off) {
      state.gauge = engine_.history.gauge();
    }
    state.wait_seconds =
        may_wait ? engine_.starter.wait_seconds(call, state.device, model.knows_device(family))
                 : INFINITY;
  }
  Plan plan = choose(model, call, state);
  plan.device = device;
  plan.key = key;
  return state.device == DeviceState::ready && state.wait_seconds == 0 ? experience.with_retry(plan)
                                                                       : plan;
}

double Router::bypass_flops(Family family, std::optional<Mode> requested) {
  constexpr double everything = std::numeric_limits<double>::max();
  // With another count of the BLAS's threads there may be curves, so large calls must be seen. So
  // must those that may earn a device its second chance.
  constexpr double large_flops = 1e8;
  const Snapshot& now = snapshot();
  const Mode mode = requested.value_or(mode_);
  const State state = state_for(now, family, mode, engine_.fleet.lead());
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
  if (mode != Mode::automatic || state.device == DeviceState::absent) {
    return mode == Mode::automatic && engine_.presumes && now.saved_failure ? large_flops
                                                                            : everything;
  }
  const Model& model = now.model_of(engine_.fleet.lead());
  // Level 2 gains only on a matrix that can be kept, and such a call counts as a large one.
  return describe(family.routine).pipeline != Pipeline::direct &&
                 (engine_.presumes || (model.knows_host(family) && model.knows_device(family)))
             ? now.bypass_threshold(family)
             : large_flops;
}

}  // namespace breakeven::engine
