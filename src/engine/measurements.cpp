#include "engine/measurements.hpp"

#include "calibration/entries.hpp"

#include <breakeven/errors.hpp>

#include <thread>
#include <utility>

namespace breakeven::engine {
namespace {

constexpr const char* turn_topic = "is calibrating";

double rank_wait_seconds(bool thorough) { return thorough ? 1800 : 120; }

std::filesystem::file_time_type last_write(const calibration::Store& store) {
  std::error_code ignored;
  return std::filesystem::last_write_time(store.file(), ignored);
}

}  // namespace

Measurements::Turn::Turn(Measurements& owner, double wait_seconds, bool thorough)
    : owner_(owner),
      lock_(owner.store_.lock(owner.is_patient_ ? rank_wait_seconds(thorough) : wait_seconds)),
      follows_another_(owner.reload()) {
  if (!held()) {
    owner_.is_patient_ = false;
  }
  if (owner_.marks_) {
    owner_.marks_->set(turn_topic);
  }
}

Measurements::Turn::~Turn() {
  if (owner_.marks_) {
    owner_.marks_->clear(turn_topic);
  }
}

Measurements::Measurements(const std::filesystem::path& named,
                           const std::optional<system::Rank>& rank)
    : store_(named),
      is_patient_(rank.has_value()),
      seen_write_(last_write(store_)),
      profile_(store_.load()) {
  if (rank) {
    marks_.emplace(*rank);
  }
}

Profile Measurements::profile() const {
  const std::lock_guard lock(mutex_);
  return profile_;
}

bool Measurements::reload() {
  const std::lock_guard lock(mutex_);
  const auto written = last_write(store_);
  const bool adopts = std::exchange(seen_write_, written) != written && marks_;
  try {
    // Where both have a curve, ranks take the saved one so as to agree, and others keep theirs.
    const Profile saved = store_.load();
    Profile merged = adopts ? profile_ : saved;
    calibration::merge(merged, adopts ? saved : profile_);
    if (merged != profile_) {
      profile_ = std::move(merged);
      ++version_;
    }
  } catch (const ProfileError& error) {
    problem_ = error.what();
  }
  return adopts;
}

void Measurements::follow() {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  while (is_patient_ && marks_->is_set_by_any(turn_topic)) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    is_patient_ = Clock::now() - start < std::chrono::duration<double>(rank_wait_seconds(false));
    next_look_ = start;
  }
  // Thousands of ranks may share the file, so they look seldom and take no lock.
  if (!marks_ || start < next_look_) {
    return;
  }
  next_look_ = Clock::now() + std::chrono::seconds(1);
  std::unique_lock lock(mutex_);
  const bool has_changed = last_write(store_) != seen_write_;
  lock.unlock();
  if (has_changed) {
    reload();
  }
}

void Measurements::add(const Profile& entries) {
  const std::lock_guard lock(mutex_);
  calibration::merge(profile_, entries);
  ++version_;
  try {
    store_.save(entries);
    seen_write_ = last_write(store_);
    problem_.clear();
  } catch (const ProfileError& error) {
    problem_ = error.what();
  }
}

std::string Measurements::problem() const {
  const std::lock_guard lock(mutex_);
  return problem_;
}

}  // namespace breakeven::engine
