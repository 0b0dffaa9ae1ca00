#include "cache/track_record.hpp"

#include "basics/formatted.hpp"
#include "basics/hash.hpp"
#include "basics/made_once.hpp"
#include "cache/history_files.hpp"
#include "system/guards.hpp"

#include <breakeven/decision.hpp>

#include <dlfcn.h>
#include <unistd.h>

#include <numeric>

namespace breakeven::cache {

const system::Program& this_program() {
  return made_once([] {
    void* dropin = system::loaded_dropin();
    void* accessor = dropin == nullptr ? nullptr : dlsym(dropin, "breakeven_blas_program");
    return accessor == nullptr ? system::Program::identify()
                               : *reinterpret_cast<const system::Program* (*)()>(accessor)();
  });
}

TrackRecord::TrackRecord(const system::Program& program, std::uint64_t setting)
    : program_(program),
      setting_(formatted("{:016x}\n", setting)),
      key_(Hash().add(program.key).add(setting).value()) {}

bool TrackRecord::is_forked() const { return getpid() != program_.pid; }

std::string TrackRecord::marker(const char* extension) const {
  return system::history_file(key_, extension);
}

double TrackRecord::total_seconds() const {
  return std::accumulate(gain_seconds_.begin(), gain_seconds_.end(), 0.0);
}

std::vector<Family> TrackRecord::gainers() const {
  const std::string lines = is_forked() ? "" : read_history(program_.early_marker()).value_or("");
  std::vector<Family> families;
  if (lines.starts_with(setting_)) {
    std::ranges::copy_if(all_families(), std::back_inserter(families), [&](Family family) {
      return lines.find('\n' + family.name() + '\n') != std::string::npos;
    });
  }
  return families;
}

bool TrackRecord::should_delay_start() const {
  return !is_forked() && (read_history(marker(".late")) || read_history(marker(".forks")));
}

void TrackRecord::count(Family family, double gain_seconds, double start_up_seconds) {
  // Even a start at launch is too late for the first calls.
  const double since_ready =
      Seconds(std::chrono::steady_clock::now() - program_.launch).count() - start_up_seconds;
  const std::lock_guard lock(mutex_);
  gain_seconds_[family.index()] += std::min(gain_seconds, std::max(since_ready, 0.0));
  // Workers seldom run exit handlers, so they speak up at once.
  if (!has_told_parent_ && total_seconds() >= least_gain_seconds && is_forked()) {
    has_told_parent_ = true;
    write_history(marker(".forks"), "");
    unlink(program_.early_marker().c_str());
  }
}

void TrackRecord::discount(Family family) {
  const std::lock_guard lock(mutex_);
  gain_seconds_[family.index()] = 0;
}

void TrackRecord::save(bool is_device_absent, bool has_tried) const {
  const std::lock_guard lock(mutex_);
  if (is_forked()) {
    return;
  }
  const bool has_gained = !is_device_absent && total_seconds() >= least_gain_seconds;
  if (has_gained) {
    unlink(marker(".late").c_str());
  } else if (has_tried && !is_device_absent) {
    write_history(marker(".late"), "");
  }
  // A program that changes its own settings must have done so before the device starts.
  if (!has_gained || system::settings_hash() != program_.settings ||
      read_history(marker(".forks"))) {
    if (!gainers().empty()) {
      unlink(program_.early_marker().c_str());
    }
    return;
  }
  std::string lines = setting_;
  for (const Family family : all_families()) {
    lines += gain_seconds_[family.index()] > 0 ? family.name() + '\n' : "";
  }
  write_history(program_.early_marker(), lines);
}

}  // namespace breakeven::cache
