#include "engine/preparation.hpp"

#include "basics/formatted.hpp"
#include "basics/variables.hpp"
#include "calibration/probes.hpp"
#include "engine/device_verdicts.hpp"
#include "routines/batch.hpp"
#include "system/guards.hpp"

#include <cmath>
#include <utility>

namespace breakeven::engine {
namespace {

/// A process's context and kernels take about half of this on the card.
constexpr std::size_t seat_bytes = std::size_t{2} << 30;
constexpr int seats_of_unknown_card = 4;

/// Vendors have other kernels for small matrices than for large.
constexpr std::array<Index, 2> warming_sizes{48, 512};

}  // namespace

Preparation::Preparation(Engine& engine) : engine_(engine) {
  if (engine.estimates) {
    track_record_.emplace(this_program(), engine.setting);
  }
}

Preparation::~Preparation() {
  const std::lock_guard lock(mutex_);
  is_stopping_ = true;
}

void Preparation::at_launch() {
  const Options& options = engine_.options;
  if (options.mode == Mode::cpu) {
    return;
  }
  const std::vector<Family> gainers =
      track_record_ ? track_record_->gainers() : std::vector<Family>{};
  for (const Family family : gainers) {
    wish(family.call(), INFINITY);
  }
  if (options.start == Start::now && !engine_.starts_early) {
    engine_.fleet.leader().start_in_background();
  } else if (options.start == Start::now || !gainers.empty()) {
    std::unique_lock lock(mutex_);
    // The shells and tools around a program inherit `now`, and must leave it a seat to work in.
    start(gainers.empty() ? Need::none_yet : Need::calls);
    rouse(lock);
  }
}

void Preparation::wish(const Call& call, double host_seconds) {
  const bool is_presumed = !engine_.history.gauge().knows(call.scalar);
  std::unique_lock lock(mutex_);
  if (const std::size_t family = family_of(call).index(); !wished_[family]) {
    wished_.set(family);
    wishes_.push_back({call, is_presumed ? host_seconds : INFINITY});
  }
  // Something else may have started the device since an earlier wish.
  if (!wishes_.empty()) {
    rouse(lock);
  }
}

bool Preparation::is_enough(const PassedUp& calls, double start_up_seconds) {
  if (!is_wary_) {
    is_wary_ = track_record_ && track_record_->counsels_waiting();
  }
  return calls.gain_seconds >= start_up_seconds ||
         (!*is_wary_ && calls.host_seconds >= early_host_seconds);
}

void Preparation::foresee(const PassedUp& call, double start_up_seconds) {
  std::unique_lock lock(mutex_);
  if (is_stopped() && is_enough(passed_up_ + call, start_up_seconds)) {
    passed_up_ = {};  // If no seat is free, as much again must be passed up.
    start();
    rouse(lock);
  }
}

void Preparation::pass_up(const PassedUp& call, double start_up_seconds) {
  {
    const std::lock_guard lock(mutex_);
    passed_up_ = passed_up_ + call;
  }
  foresee({}, start_up_seconds);
}

bool Preparation::make_way(Family family, double start_up_seconds) {
  const double left_seconds = remaining_seconds(start_up_seconds) + kernel_load_seconds;
  std::unique_lock lock(mutex_);
  if (!is_starting() || passed_up_.gain_seconds < left_seconds ||
      std::exchange(has_made_way_, true)) {
    return false;
  }
  const calibration::Stopwatch clock;
  await_worker(lock, 0, [&] { return warm_[family.index()]; });
  engine_.summary.note_cost(start_up_cost, clock.seconds());
  return true;
}

void Preparation::doubt(const Call& call, std::uint64_t key, double host_seconds) {
  bool is_due = false;
  engine_.history.change_gauge([&](Gauge& gauge) { is_due = gauge.doubt(host_seconds); });
  if (!is_due) {
    return;
  }
  engine_.history.forget_device(key);
  std::unique_lock lock(mutex_);
  wishes_.push_back({call, host_seconds});
  if (is_stopped()) {
    start();
  }
  rouse(lock);
}

double Preparation::remaining_seconds(double start_up_seconds) {
  const std::lock_guard lock(mutex_);
  const double so_far =
      began_ && !is_stopped() ? Seconds(std::chrono::steady_clock::now() - *began_).count() : 0;
  // One that is overdue, as when the libraries come from a disk, may be so for a while yet.
  return std::max(start_up_seconds - so_far, so_far / 4);
}

bool Preparation::is_warm(Family family) {
  const std::lock_guard lock(mutex_);
  return warm_[family.index()];
}

bool Preparation::is_checked(std::size_t device, Family family) {
  const std::lock_guard lock(mutex_);
  return checked_.contains({device, family.index()});
}

bool Preparation::is_stopped() { return engine_.fleet.state() == DeviceState::stopped; }

bool Preparation::is_starting() { return engine_.fleet.state() == DeviceState::starting; }

bool Preparation::take_seat(Need need) {
  if (!seat_ && is_stopped()) {
    engine_.history.refresh();
    const std::size_t memory_bytes = engine_.known_memory_bytes();
    const auto seats = static_cast<int>(std::max<std::size_t>(memory_bytes / seat_bytes, 1));
    seat_ = system::Seat::take(
        formatted("seat {} {} {}", system::cache_folder(), engine_.setting, need == Need::calls),
        memory_bytes == 0 ? seats_of_unknown_card : seats);
    return seat_.has_value();
  }
  return true;
}

void Preparation::start(Need need) {
  if (take_seat(need)) {
    began_ = std::chrono::steady_clock::now();
    engine_.fleet.leader().start_in_background();
  }
}

void Preparation::rouse(std::unique_lock<std::mutex>& lock) {
  const DeviceState state = engine_.fleet.state();
  if (is_working_ || (state == DeviceState::stopped || (state == DeviceState::absent && !began_))) {
    return;
  }
  is_working_ = true;
  lock.unlock();
  const bool is_running = worker_.run([this] { work(); }, fleet::BackgroundTask::Loads::kernels);
  lock.lock();
  if (!is_running) {
    is_working_ = false;
  }
}

bool Preparation::await_worker(std::unique_lock<std::mutex>& lock, double gain_seconds,
                               const std::function<bool()>& is_done) {
  // It follows a start that another thread began, too.
  rouse(lock);
  // What is left of a start is a guess, and one from a cold disk takes many times as long.
  return progress_.wait_for(lock, Seconds(2 * (passed_up_.gain_seconds + gain_seconds)),
                            [&] { return is_done() || !is_working_; });
}

bool Preparation::start_and_wait(double gain_seconds) {
  std::unique_lock lock(mutex_);
  if (!take_seat(Need::calls)) {
    return false;
  }
  began_ = is_stopped() ? std::chrono::steady_clock::now() : began_;
  const calibration::Stopwatch clock;
  if (is_starting() && !await_worker(lock, gain_seconds, [&] { return !is_starting(); })) {
    has_made_way_ = true;
    engine_.summary.note_cost(start_up_cost, clock.seconds());
    return false;
  }
  lock.unlock();
  start_lead();
  engine_.summary.note_cost(start_up_cost, clock.seconds());
  lock.lock();
  if (!wishes_.empty()) {
    rouse(lock);
  }
  return true;
}

void Preparation::start_lead() {
  const fleet::ExitPass pass;
  if (!pass) {
    return;
  }
  fleet::DeviceSlot& slot = engine_.fleet.leader();
  slot.start();
  if (!engine_.estimates || slot.state() == DeviceState::stopped) {
    return;
  }
  if (const std::lock_guard lock(gauging_); !std::exchange(has_noted_start_, true)) {
    note_start(engine_, slot);
  }
}

std::optional<Preparation::Wish> Preparation::next_wish() {
  const std::lock_guard lock(mutex_);
  progress_.notify_all();
  if (wishes_.empty() || is_stopping_ || fleet::is_ending() ||
      engine_.fleet.state() != DeviceState::ready) {
    is_working_ = false;
    return std::nullopt;
  }
  const Wish wish = wishes_.front();
  wishes_.pop_front();
  return wish;
}

void Preparation::work() {
  if (!fleet::is_ending()) {
    start_lead();
  }
  while (const std::optional<Wish> wish = next_wish()) {
    const std::lock_guard calibrating(engine_.calibrating);
    try {
      fulfil(*wish);
    } catch (const std::exception&) {
      // A real call will meet the same trouble, and recover from it.
      const std::lock_guard lock(mutex_);
      warm_.set(family_of(wish->call).index());
    }
  }
}

void Preparation::fulfil(const Wish& wish) {
  const Family family = family_of(wish.call);
  const auto device = engine_.fleet.leader().started();
  if (!device || is_warm(family)) {
    return;
  }
  gauge(family.scalar, true);
  if (std::isfinite(wish.host_seconds) &&
      estimate_kernel_seconds(wish.call, engine_.history.gauge()) >
          Experience::near_factor * wish.host_seconds) {
    track_record_->discount(family);
    const std::lock_guard lock(mutex_);
    wished_.reset(family.index());
    return;
  }
  Limits limits = engine_.limits(device->device().identity().memory_bytes);
  limits.threads = 1;
  for (const Index size : std::span(warming_sizes).first(is_batch(family.routine) ? 1 : 2)) {
    if (!fleet::is_ending()) {
      calibration::warm_up(*device, square_call(family, size), limits);
    }
  }
  const std::lock_guard lock(mutex_);
  warm_.set(family.index());
}

void Preparation::gauge(ScalarType scalar, bool again) {
  const auto type = static_cast<std::size_t>(scalar);
  const auto device = engine_.fleet.leader().started();
  if (!device || (!again && engine_.history.gauge().knows(scalar))) {
    return;
  }
  const std::lock_guard lock(gauging_);
  if (gauged_[type]) {
    return;
  }
  gauged_.set(type);
  const Gauge measured = calibration::gauge_device(
      *device, scalar, engine_.limits(device->device().identity().memory_bytes));
  engine_.history.change_gauge([&](Gauge& gauge) { gauge.improve(measured); });
}

void Preparation::finish(std::size_t device, Family family, const host::Executor& reference) {
  const fleet::ExitPass pass;
  const auto active = pass ? engine_.fleet[device].start() : nullptr;
  if (!active) {
    return;
  }
  const calibration::Stopwatch clock;
  const Limits limits = engine_.limits(active->device().identity().memory_bytes);
  try {
    start_lead();
    gauge(family.scalar, false);
    if (const Call sample = calibration::checked_call(family);
        reference.supports(sample) && offload::can_run(*active, sample, limits)) {
      calibration::check_device(*active, reference, family, limits);
    }
  } catch (const calibration::WrongResult& error) {
    retire_and_note(engine_, engine_.fleet[device],
                    formatted("checking {} failed: {}", family.name(), error.what()));
  } catch (const std::exception&) {
    return;  // It has failed, or is full. The call stays on the host, and a later one tries again.
  }
  engine_.summary.note_cost(calibration_cost, clock.seconds());
  const std::lock_guard lock(mutex_);
  checked_.emplace(device, family.index());
  warm_.set(family.index());
}

void Preparation::remember() noexcept try {
  if (!track_record_) {
    return;
  }
  const system::QuietFloatingPoint quiet;
  engine_.history.save();
  if (engine_.options.mode == Mode::automatic) {
    const std::lock_guard lock(mutex_);
    track_record_->save(engine_.fleet.state() == DeviceState::absent, began_.has_value());
  }
} catch (const std::exception&) {
  // The next run learns it again.
}

}  // namespace breakeven::engine
