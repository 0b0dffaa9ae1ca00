#include "engine/starter.hpp"

#include "basics/formatted.hpp"
#include "basics/variables.hpp"
#include "calibration/probes.hpp"
#include "engine/device_verdicts.hpp"
#include "routines/batch.hpp"
#include "system/guards.hpp"

namespace breakeven::engine {

/// What a routine's first call on a device may spend loading its kernels.
constexpr double kernel_load_seconds = 0.05;

Starter::Starter(Engine& engine) : engine_(engine) {
  if (engine.presumes) {
    track_record_.emplace(cache::this_program(), engine.setting);
  }
}

void Starter::at_launch() {
  if (engine_.options.mode == Mode::cpu) {
    return;
  }
  Lock lock(mutex_);
  for (const Family family : track_record_ ? track_record_->gainers() : std::vector<Family>{}) {
    request_warm_up(lock, square_call(family, 1), INFINITY);
  }
  if (engine_.options.start == Start::now || requested_.any()) {
    // The shells and tools around a program inherit `now`, and must leave it a seat to work in.
    start(lock, requested_.any());
  }
}

Starter::~Starter() {
  const std::lock_guard lock(mutex_);
  is_stopping_ = true;
}

Ledger& Starter::ledger() {
  return ledger_ ? *ledger_
                 : ledger_.emplace(engine_.known_device().start_up_seconds,
                                   track_record_ && track_record_->should_delay_start());
}

double Starter::wait_seconds(const Call& call, DeviceState state, bool has_curves) {
  const std::lock_guard lock(mutex_);
  // Matrices that are on the device would not come back for less than the kernels take to load.
  const bool is_cold = !has_curves && !call.has_twin() && !warm_[family_of(call).index()];
  const double loading = is_cold ? kernel_load_seconds : 0;
  if (state == DeviceState::ready || state == DeviceState::absent) {
    return loading;
  }
  // Only a device that has started can say whether it has such a kernel.
  return may_lack_kernel(call) ? INFINITY : ledger().wait_seconds(engine_.clock(), loading);
}

void Starter::foresee(const Call& call, const Plan& plan, double host_seconds) {
  if (const double gain = plan.gain_over(host_seconds); gain > 0) {
    Lock lock(mutex_);
    request_warm_up(lock, call, host_seconds);
    if (ledger().justifies_start(host_seconds, gain)) {
      start(lock);
    }
  }
}

void Starter::observe(const Call& call, const Plan& plan, double seconds, bool has_failed_before) {
  const bool is_long = seconds >= Ledger::least_counted_seconds;
  const bool on_cpu = plan.side == Side::cpu;
  double gain = 0;
  if (plan.gpu_ceiling_seconds && !on_cpu) {
    gain = *plan.cpu_seconds - seconds;
  } else if (plan.reason == Reason::start_up || plan.cpu.is_guess()) {
    gain = plan.gain_over(seconds);
  }
  Lock lock(mutex_);
  if (track_record_ && is_long && engine_.fleet.leader().is_parents()) {
    track_record_->count(family_of(call), seconds, 0);
  } else if (track_record_ && gain != 0) {
    track_record_->count(family_of(call), gain, ledger().start_up_seconds());
  }
  if (!on_cpu || plan.reason == Reason::retry) {
    return;
  }
  // A near loser's kernels are loaded too, or it could never be tried.
  if (plan.gpu.is_presumed && plan.gpu_ceiling_seconds &&
      *plan.gpu_seconds < Experience::near_factor * seconds) {
    request_warm_up(lock, call, seconds);
  }
  const bool is_doubtful = plan.gpu_ceiling_seconds ? plan.gpu.basis_seconds < seconds / 2
                                                    : has_failed_before && is_long;
  if (gain > 0) {
    ledger().pass_up(seconds, gain);
    if (ledger().justifies_start()) {
      start(lock);
    }
  } else if (track_record_ && is_doubtful &&
             engine_.history.grants_second_chance(*plan.key, seconds)) {
    requested_.reset(family_of(call).index());
    request_warm_up(lock, call, seconds);
    start(lock);
  }
}

void Starter::pass_up_spare(double gain_seconds) {
  if (fleet::DeviceSlot* spare = engine_.fleet.stopped_spare()) {
    const std::lock_guard lock(mutex_);
    spare_ledger_ = spare_ledger_.value_or(Ledger(engine_.fleet[0].start_up_seconds(), true));
    spare_ledger_->pass_up(0, gain_seconds);
    if (spare_ledger_->justifies_start()) {
      spare_ledger_.reset();
      spare->start_in_background();
    }
  }
}

bool Starter::take_seat(bool has_calls) {
  // A process's context and kernels take about half of this on the card.
  constexpr std::size_t seat_bytes = std::size_t{2} << 30;
  constexpr int seats_of_unknown_card = 4;
  if (!seat_) {
    engine_.history.refresh();
    const std::size_t memory_bytes = engine_.known_device().memory_bytes;
    const auto seats = static_cast<int>(std::max<std::size_t>(memory_bytes / seat_bytes, 1));
    seat_ =
        system::Seat::take(formatted("seat {} {} {} {}", system::cache_folder(), engine_.setting,
                                     engine_.fleet.leader().selection(), has_calls),
                           memory_bytes == 0 ? seats_of_unknown_card : seats);
  }
  // If no seat is free, as much again must be passed up before the next try.
  ledger().restart(seat_ ? std::optional(engine_.clock()) : std::nullopt);
  has_tried_ = has_tried_ || seat_;
  return seat_.has_value();
}

void Starter::start(Lock& lock, bool has_calls) {
  if (engine_.fleet.state() == DeviceState::stopped && take_seat(has_calls)) {
    engine_.fleet.leader().start_in_background();
    wake_worker(lock);
  }
}

void Starter::request_warm_up(Lock& lock, const Call& call, double host_seconds) {
  if (const std::size_t family = family_of(call).index(); engine_.presumes && !requested_[family]) {
    requested_.set(family);
    // The gauge may yet show that a request made on a presumption is for nothing.
    warm_ups_.emplace_back(call,
                           engine_.history.gauge().knows(call.scalar) ? INFINITY : host_seconds);
  }
  // Something else may have started the device since an earlier request.
  if (!warm_ups_.empty()) {
    wake_worker(lock);
  }
}

void Starter::wake_worker(Lock& lock) {
  const DeviceState state = engine_.fleet.state();
  if (is_working_ || state == DeviceState::stopped ||
      (state == DeviceState::absent && !has_tried_)) {
    return;
  }
  is_working_ = true;
  lock.unlock();
  const bool is_running = worker_.run([this] { work(); }, fleet::BackgroundTask::Loads::kernels);
  lock.lock();
  is_working_ = is_working_ && is_running;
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
  Lock lock(mutex_);
  if (engine_.fleet.state() == DeviceState::stopped) {
    if (take_seat()) {
      lock.unlock();
      start_lead();
      lock.lock();
      wake_worker(lock);
    }
  } else {
    wake_worker(lock);
    progress_.wait_for(lock, Seconds(ledger().begin_wait(gain_seconds)), [&] {
      const bool needs_kernels = gain_seconds < kernel_load_seconds && !warm_[family.index()];
      return !is_working_ || (engine_.fleet.state() != DeviceState::starting && !needs_kernels);
    });
  }
  return engine_.fleet.state() == DeviceState::ready;
}

void Starter::start_lead() {
  if (const fleet::ExitPass pass; pass && !fleet::is_ending()) {
    fleet::DeviceSlot& slot = engine_.fleet.leader();
    slot.start();
    const std::lock_guard lock(gauging_);
    if (engine_.presumes && slot.state() != DeviceState::stopped &&
        !std::exchange(has_noted_start_, true)) {
      note_start(engine_, slot);
      const std::lock_guard with_measured_start(mutex_);
      ledger_.reset();
    }
  }
}

void Starter::work() {
  start_lead();
  Lock lock(mutex_);
  while (!warm_ups_.empty() && !is_stopping_ && !fleet::is_ending() &&
         engine_.fleet.state() == DeviceState::ready) {
    const auto [call, host_seconds] = warm_ups_.front();
    warm_ups_.pop_front();
    progress_.notify_all();
    lock.unlock();
    warm_up(call, host_seconds);
    lock.lock();
  }
  is_working_ = false;
  progress_.notify_all();
}

void Starter::warm_up(const Call& call, double host_seconds) {
  // Vendors have other kernels for small matrices than for large.
  constexpr std::array<Index, 2> sizes{48, 512};
  const std::lock_guard calibrating(engine_.calibrating);
  const Family family = family_of(call);
  const auto device = engine_.fleet.leader().started();
  if (Lock lock(mutex_); !device || warm_[family.index()]) {
    return;
  }
  try {
    gauge(family.scalar);
    if (Model::unmeasured().kernel_seconds(call, {}, engine_.history.gauge()) >
        Experience::near_factor * host_seconds) {
      track_record_->discount(family);
      const std::lock_guard lock(mutex_);
      requested_.reset(family.index());
      return;
    }
    Limits limits = engine_.limits(device->device().identity().memory_bytes);
    limits.threads = 1;
    for (const Index size : std::span(sizes).first(is_batch(family.routine) ? 1 : 2)) {
      if (!fleet::is_ending()) {
        calibration::warm_up(*device, square_call(family, size), limits);
      }
    }
  } catch (const std::exception&) {
    // A real call will meet the same trouble, and recover from it.
  }
  const std::lock_guard lock(mutex_);
  warm_.set(family.index());
}

void Starter::gauge(ScalarType scalar) {
  const auto type = static_cast<std::size_t>(scalar);
  const auto device = engine_.fleet.leader().started();
  if (const std::lock_guard lock(gauging_); device && !gauged_[type]) {
    gauged_.set(type);
    const Gauge measured = calibration::gauge_device(
        *device, scalar, engine_.limits(device->device().identity().memory_bytes));
    engine_.history.change_gauge([&](Gauge& gauge) { gauge.improve(measured); });
  }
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
  warm_.set(family.index());
  return true;
}

void Starter::remember() noexcept try {
  const system::QuietFloatingPoint quiet;
  engine_.history.save();
  if (const std::lock_guard lock(mutex_);
      track_record_ && engine_.options.mode == Mode::automatic) {
    track_record_->save(engine_.fleet.state() == DeviceState::absent, has_tried_);
  }
} catch (const std::exception&) {
  // The next run learns it again.
}

}  // namespace breakeven::engine
