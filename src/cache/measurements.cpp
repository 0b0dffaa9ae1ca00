#include "cache/measurements.hpp"

#include "calibration/entries.hpp"

#include <breakeven/errors.hpp>

#include <utility>

namespace breakeven::cache {
namespace {

std::filesystem::file_time_type last_write(const calibration::Store& store) {
  std::error_code ignored;
  return std::filesystem::last_write_time(store.file(), ignored);
}

}  // namespace

Measurements::Measurements(const std::filesystem::path& named)
    : store_(named), seen_write_(last_write(store_)), profile_(store_.load()) {}

Measurements::Turn Measurements::take_turn(double wait_seconds) {
  return {store_.lock(wait_seconds), reload()};
}

Profile Measurements::profile() const {
  const std::lock_guard lock(mutex_);
  return profile_;
}

bool Measurements::reload() {
  const std::lock_guard lock(mutex_);
  const auto written = last_write(store_);
  const bool has_news = std::exchange(seen_write_, written) != written;
  try {
    // Where both have a curve, the saved one counts only if it is new.
    const Profile saved = store_.load();
    Profile merged = has_news ? profile_ : saved;
    calibration::merge(merged, has_news ? saved : profile_);
    if (merged != profile_) {
      profile_ = std::move(merged);
      ++version_;
    }
  } catch (const ProfileError& error) {
    problem_ = error.what();
  }
  return has_news;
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

}  // namespace breakeven::cache
