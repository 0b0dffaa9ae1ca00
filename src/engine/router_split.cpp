// The Router's sharing of one gemm among the host and all the devices.
#include "engine/router.hpp"
#include "system/guards.hpp"
#include "system/parallel.hpp"

#include <cfenv>
#include <cmath>
#include <set>

namespace breakeven::engine {

std::optional<Split> Router::plan_split(const Flight& flight, bool forced) {
  // Below this, starting the threads and planning would eat the gain.
  constexpr double least_seconds = 5e-3;
  const Call& call = flight.call;
  const Plan& plan = flight.plan;
  const Family family = family_of(call);
  const double whole_seconds =
      (plan.side == Side::cpu ? plan.cpu_seconds : plan.gpu_seconds).value_or(0);
  if (pipeline_of(call) != Pipeline::product || flight.residents != nullptr || is_trivial(call) ||
      flight.mode == Mode::cpu || !engine_.routed[family.index()] ||
      (!forced && whole_seconds < least_seconds)) {
    return std::nullopt;
  }
  const system::QuietFloatingPoint quiet;
  fleet::Fleet& fleet = engine_.fleet;
  if (forced) {
    fleet.start_all();
  } else {
    engine_.starter.pass_up_spare(whole_seconds / 2);
  }
  const Snapshot& now = snapshot();
  std::vector<const Model*> devices;
  std::set<std::string> cards;
  bool all_known = now.host_model().knows_host(family);
  for (std::size_t number = 0; number < fleet.size(); ++number) {
    const Model& model = now.model_of(number);
    const bool is_ready = fleet[number].state() == DeviceState::ready;
    const bool is_idle = flight.booking && number == plan.device
                             ? !flight.booking->was_shared()
                             : fleet.backlog_seconds(number) == 0;
    // A card that is open twice is no faster for it.
    const bool takes_part =
        is_ready &&
        (forced || (model.knows_device(family) && is_idle &&
                    cards.insert(fleet[number].started()->device().identity().uuid).second));
    devices.push_back(takes_part ? &model : nullptr);
    all_known = all_known && (!takes_part || model.knows_device(family));
  }
  if (std::ranges::count(devices, nullptr) == std::ssize(devices)) {
    return std::nullopt;
  }
  if (!all_known) {
    return forced ? std::optional(even_split(call, devices)) : std::nullopt;
  }
  std::vector<double> ratios{plan.cpu.seconds / plan.cpu.basis_seconds};
  for (std::size_t number = 0; number < devices.size(); ++number) {
    ratios.push_back(engine_.history.experience(key_for(now, call, number))
                         .correction()
                         .gpu.front()
                         .value_or(1));
  }
  std::unique_lock lock(mutex_);
  split_experience_[key_for(now, call)].presume(std::move(ratios));
  const SplitExperience experience = split_experience_[key_for(now, call)];
  lock.unlock();
  if (!forced && !experience.allows()) {
    return std::nullopt;
  }
  Split split = balanced_split(call, now.host_model(), devices, experience);
  if (forced) {
    return pays(split, INFINITY) ? split : even_split(call, devices);
  }
  return pays(split, whole_seconds) ? std::optional(std::move(split)) : std::nullopt;
}

void Router::run_split(const Call& call, const Split& split, Decision& decision) {
  const host::Executor executor = host_.preferring(decision.provider);
  const std::size_t count = split.shares.size();
  std::vector<Outcome> outcomes(count, {decision});
  std::vector<double> seconds(count);
  std::atomic<int> flags = 0;
  const double start = engine_.clock();
  system::parallel_for(std::ssize(outcomes), static_cast<int>(count), [&](std::size_t member) {
    if (split.shares[member].empty()) {
      return;
    }
    const Call part = slice_of(call, split.shares[member]);
    if (member == 0) {
      executor.run(part);
    } else {
      const system::QuietFloatingPoint own_flags;
      const fleet::Fleet::Booking booking(engine_.fleet, member - 1, std::max(split.seconds, 1e-6));
      try_device(member - 1, part, nullptr, outcomes[member]);
      flags |= std::fetestexcept(FE_INVALID | FE_OVERFLOW | FE_UNDERFLOW);
    }
    seconds[member] = engine_.clock() - start;
  });
  // The host's part in a device's share was computed on another thread.
  std::feraiseexcept(call.raises_flags ? flags.load() : 0);

  bool used_device = false;
  bool went_as_planned = true;
  for (std::size_t member = 1; member < count; ++member) {
    const Decision& part = outcomes[member].decision;
    if (split.shares[member].empty()) {
      continue;
    }
    if (part.side == Side::cpu) {
      executor.run(slice_of(call, split.shares[member]));
    }
    if (part.redone()) {
      decision.redo = part.redo;
      decision.redo_message = part.redo_message;
    }
    used_device = used_device || part.side != Side::cpu;
    went_as_planned = went_as_planned && part.side == Side::gpu;
  }
  decision.side = used_device ? Side::split : Side::cpu;
  if (went_as_planned) {
    const system::QuietFloatingPoint quiet;
    const std::uint64_t key = key_for(snapshot(), call);
    const std::lock_guard lock(mutex_);
    split_experience_[key].observe_split(call, split, seconds, engine_.clock() - start);
  }
}

}  // namespace breakeven::engine
