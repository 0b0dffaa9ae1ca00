#include "cache/measurements.hpp"

#include "calibration/entries.hpp"

#include <breakeven/errors.hpp>

namespace breakeven::cache {
namespace {

std::filesystem::file_time_type last_write(const calibration::Store& store) {
  std::error_code ignored;
  return std::filesystem::last_write_time(store.file(), ignored);
}

}  // namespace

Measurements::Measurements(const std::filesystem::path& named)
    : store_(named), profile_(store_.load()) {}

Measurements::Turn Measurements::take_turn(double wait_seconds) {
  const auto seen_write = last_write(store_);
  return {store_.lock(wait_seconds), reload(seen_write)};
}

Profile Measurements::profile() const {
  const std::lock_guard lock(mutex_);
  return profile_;
}

bool Measurements::reload(std::filesystem::file_time_type seen_write) {
  const std::lock_guard lock(mutex_);
  const bool has_news = last_write(store_) != seen_write;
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
