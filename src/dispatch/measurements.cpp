#include "dispatch/measurements.hpp"

#include "calibration/entries.hpp"

#include <breakeven/errors.hpp>

#include <utility>

namespace breakeven::dispatch {
namespace {

std::filesystem::file_time_type last_write(const calibration::Store& store) {
  std::error_code ignored;
  return std::filesystem::last_write_time(store.file(), ignored);
}

}  // namespace

Measurements::Measurements(const std::filesystem::path& named, bool in_job)
    : store_(named),
      in_job_(in_job),
      is_patient_(in_job),
      seen_write_(last_write(store_)),
      profile_(store_.load()) {}

Profile Measurements::profile() const {
  const std::lock_guard lock(mutex_);
  return profile_;
}

calibration::FileLock Measurements::lock(double wait_seconds, bool thorough) const {
  const double rank_wait_seconds = thorough ? 1800 : 120;
  return store_.lock(is_patient_ ? rank_wait_seconds : wait_seconds);
}

bool Measurements::catch_up(const calibration::FileLock& lock) {
  if (!lock.held()) {
    is_patient_ = false;
  }
  const std::lock_guard guard(mutex_);
  const auto written = last_write(store_);
  const bool adopts = std::exchange(seen_write_, written) != written && in_job_;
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
  const auto now = std::chrono::steady_clock::now();
  if (now < next_look_) {
    return;
  }
  next_look_ = now + std::chrono::milliseconds(50);
  if (std::error_code ignored;
      !std::filesystem::exists(store_.file().string() + ".lock", ignored)) {
    return;
  }
  const calibration::FileLock turn = lock(0, false);
  std::unique_lock guard(mutex_);
  const bool is_current = last_write(store_) == seen_write_;
  guard.unlock();
  if (!is_current || (is_patient_ && !turn.held())) {
    catch_up(turn);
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

}  // namespace breakeven::dispatch
