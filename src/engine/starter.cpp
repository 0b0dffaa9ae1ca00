#include "engine/starter.hpp"

#include "basics/formatted.hpp"
#include "basics/variables.hpp"
#include "calibration/probes.hpp"
#include "engine/device_verdicts.hpp"
#include "system/guards.hpp"

namespace breakeven::engine {

/// What a routine's first call on a device may spend loading its kernels.
constexpr double kernel_load_seconds = 0.05;
/// What a process spends on its own streams and slots, where a server has started the device.
constexpr double joining_seconds = 0.01;

Ledger& Starter::ledger() {
  return ledger_ ? *ledger_
                 : ledger_.emplace(engine_.known_device().start_up_seconds,
                                   fleet::is_served(engine_.options));
}

bool Starter::has_kernels(Family family) {
  remote::Client* client = engine_.fleet.leader().client();
  return warm_[family.index()] || (client != nullptr && client->has_kernels(family));
}

bool Starter::may_start_here() {
  return !system::is_helper_thread || fleet::is_served(engine_.options);
}

void Starter::look() {
  engine_.fleet.look_for_servers();
  fleet::DeviceSlot& slot = engine_.fleet.leader();
  const bool is_prepared = slot.await_server();
  const DeviceState state = slot.state();
  std::unique_lock lock(mutex_);
  is_prepared_ = is_prepared;
  if (slot.client() != nullptr && state == DeviceState::starting && !ledger().has_begun()) {
    ledger().restart(engine_.clock() - slot.client()->start_up_seconds());
  } else if (state == DeviceState::stopped && ledger_ && ledger_->has_begun()) {
    ledger_.reset();
  }
  const bool can_be_tried =
      slot.client() == nullptr ? may_start_here() : is_prepared || state == DeviceState::ready;
  const std::optional<ScalarType> doubted =
      can_be_tried ? std::exchange(second_chance_, std::nullopt) : std::nullopt;
  lock.unlock();
  if (doubted || state == DeviceState::absent) {
    start_lead();
  }
  if (doubted) {
    gauge(*doubted);
  }
}

double Starter::wait_seconds(const Call& call, DeviceState state, bool has_curves) {
  const std::lock_guard lock(mutex_);
  // Matrices that are on the device would not come back for less than the kernels take to load.
  const bool is_cold = !has_curves && !call.has_twin() && !has_kernels(family_of(call));
  const double loading = is_cold ? kernel_load_seconds : 0;
  if (state == DeviceState::ready || state == DeviceState::absent) {
    return loading;
  }
  // Only a device that has started can say whether it has such a kernel.
  if (may_lack_kernel(call) || !may_start_here()) {
    return INFINITY;
  }
  return is_prepared_ ? ledger().left_of(joining_seconds) + loading
                      : ledger().wait_seconds(engine_.clock(), loading);
}

void Starter::ask_server() {
  if (fleet::DeviceSlot& slot = engine_.fleet.leader();
      slot.client() != nullptr && slot.state() == DeviceState::stopped) {
    slot.ask_server();
    ledger().restart(engine_.clock());
  }
}

void Starter::want_kernels(Family family, double worth_seconds) try {
  fleet::DeviceSlot& slot = engine_.fleet.leader();
  if (!engine_.presumes) {
    return;
  }
  if (slot.client() != nullptr) {
    slot.client()->request_kernels(family);
  }
  const fleet::ExitPass pass;
  std::unique_lock lock(mutex_);
  const double offered = offered_seconds_.at(family.index()) += worth_seconds;
  if (offered >= kernel_load_seconds && pass && slot.state() == DeviceState::ready &&
      !has_kernels(family)) {
    warm_ |= calibration::loaded_with(family);
    lock.unlock();
    const auto device = slot.started();
    calibration::load_kernels(*device, family,
                              engine_.limits(device->device().identity().memory_bytes));
  }
} catch (const std::exception&) {
  // A real call will meet the same trouble, and recover from it.
}

void Starter::foresee(const Call& call, const Plan& plan, double host_seconds) {
  if (const double gain = plan.gain_over(host_seconds); gain > 0) {
    want_kernels(family_of(call), 0);
    if (const std::lock_guard lock(mutex_); ledger().justifies_start(host_seconds, gain)) {
      ask_server();
    }
  }
}

void Starter::observe(const Call& call, const Plan& plan, double seconds, bool has_failed_before) {
  if (plan.side != Side::cpu || plan.reason == Reason::retry) {
    return;
  }
  const double gain =
      plan.reason == Reason::start_up || plan.cpu.is_guess() ? plan.gain_over(seconds) : 0;
  // A near loser's kernels are loaded too, or it could never be tried.
  if (plan.gpu.is_presumed && plan.gpu_ceiling_seconds &&
      *plan.gpu_seconds < Experience::near_factor * seconds) {
    want_kernels(family_of(call), std::max(gain, exploring_share * seconds));
  }
  const bool is_doubtful = plan.gpu_ceiling_seconds
                               ? plan.gpu.basis_seconds < seconds / 2
                               : has_failed_before && seconds >= Ledger::least_counted_seconds;
  const std::lock_guard lock(mutex_);
  if (gain > 0) {
    ledger().pass_up(seconds, gain);
    if (ledger().justifies_start()) {
      ask_server();
    }
  } else if (engine_.presumes && is_doubtful &&
             engine_.history.grants_second_chance(*plan.key, seconds)) {
    second_chance_ = call.scalar;
    ask_server();
  }
}

void Starter::pass_up_spare(double gain_seconds) {
  fleet::DeviceSlot* spare = may_start_here() ? engine_.fleet.stopped_spare() : nullptr;
  if (spare == nullptr) {
    return;
  }
  std::unique_lock lock(mutex_);
  spare_ledger_ = spare_ledger_.value_or(Ledger(engine_.fleet[0].start_up_seconds(), false));
  spare_ledger_->pass_up(0, gain_seconds);
  if (spare_ledger_->justifies_start()) {
    spare_ledger_.reset();
    lock.unlock();
    spare->client() != nullptr ? spare->ask_server() : static_cast<void>(spare->start());
  }
}

bool Starter::must_prepare(const Call& call, const Plan& plan) {
  if (plan.side != Side::gpu || !plan.key || !plan.gpu_ceiling_seconds) {
    return false;
  }
  const std::lock_guard lock(mutex_);
  return engine_.fleet[plan.device].state() != DeviceState::ready ||
         (plan.gpu.is_presumed && !checked_.contains({plan.device, family_of(call).index()}));
}

bool Starter::prepare(const Call& call, const Plan& plan, const host::Executor& reference) {
  if (engine_.fleet[plan.device].state() == DeviceState::ready) {
    return check(plan.device, family_of(call), reference);
  }
  const calibration::Stopwatch clock;
  const bool has_started = await_start(family_of(call), plan.gain_over(*plan.cpu_seconds));
  engine_.summary.note_cost(start_up_cost, clock.seconds());
  return has_started;
}

// A call that begins a start waits for all of it, since its gain may be known only as a floor.
bool Starter::await_start(Family family, double gain_seconds) {
  fleet::DeviceSlot& slot = engine_.fleet.leader();
  want_kernels(family, 0);
  std::unique_lock lock(mutex_);
  const bool joins = slot.state() == DeviceState::starting;
  const Seconds limit(joins && !is_prepared_ ? ledger().begin_wait(gain_seconds) : 0);
  ask_server();
  lock.unlock();
  if (!joins || slot.client() == nullptr || slot.await_server(limit) ||
      slot.state() == DeviceState::stopped) {
    start_lead();
    want_kernels(family, 0);
  }
  return engine_.fleet.state() == DeviceState::ready;
}

void Starter::start_lead() {
  fleet::DeviceSlot& slot = engine_.fleet.leader();
  if (const fleet::ExitPass pass; pass) {
    slot.start();
  }
  const DeviceState state = slot.state();
  if ((state == DeviceState::ready || state == DeviceState::absent) && engine_.presumes &&
      !has_noted_start_.exchange(true)) {
    note_start(engine_, slot);
  }
}

void Starter::gauge(ScalarType scalar) try {
  const fleet::ExitPass pass;
  if (const auto device = pass ? engine_.fleet.leader().start() : nullptr) {
    const Gauge measured = calibration::gauge_device(
        *device, scalar, engine_.limits(device->device().identity().memory_bytes));
    engine_.history.change_gauge([&](Gauge& gauge) { gauge.improve(measured); });
    engine_.history.save();  // Workers seldom run exit handlers.
  }
} catch (const Error&) {
  // It has failed, or is full. What was presumed stands.
}

bool Starter::check(std::size_t device, Family family, const host::Executor& reference) {
  const fleet::ExitPass pass;
  const auto active = pass ? engine_.fleet[device].start() : nullptr;
  if (!active) {
    return false;
  }
  const calibration::Stopwatch clock;
  const Limits limits = engine_.limits(active->device().identity().memory_bytes);
  try {
    start_lead();
    if (!engine_.history.gauge().knows(family.scalar)) {
      gauge(family.scalar);
    }
    if (const Call sample = calibration::checked_call(family);
        reference.supports(sample) && offload::can_run(*active, sample, limits)) {
      calibration::check_device(*active, reference, family, limits);
    }
  } catch (const calibration::WrongResult& error) {
    retire_and_note(engine_, engine_.fleet[device],
                    formatted("checking {} failed: {}", family.name(), error.what()));
  } catch (const std::exception&) {
    return false;  // It has failed, or is full. A later call tries again.
  }
  engine_.summary.note_cost(calibration_cost, clock.seconds());
  const std::lock_guard lock(mutex_);
  checked_.emplace(device, family.index());
  warm_ |= calibration::loaded_with(family);
  return true;
}

}  // namespace breakeven::engine
