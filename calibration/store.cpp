#include "calibration/store.hpp"

#include "calibration/entries.hpp"
#include "calibration/timing.hpp"
#include "system/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <set>
#include <thread>

namespace breakeven::calibration {
namespace {

namespace fs = std::filesystem;

constexpr const char* file_name = "profile.json";
/// The cache forgets the oldest entries past this, which keeps it quick to load.
constexpr std::size_t most_cached_entries = 24;

fs::path cache_file() {
  const fs::path folder = system::cache_folder();
  return folder.empty() ? folder : folder / file_name;
}

}  // namespace

FileLock::FileLock(const fs::path& file, double wait_seconds) {
  std::error_code ignored;
  fs::create_directories(file.parent_path(), ignored);
  descriptor_ = system::Descriptor(open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  const Stopwatch clock;
  while (descriptor_ && flock(descriptor_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    if (clock.seconds() >= wait_seconds) {
      held_ = false;
      return;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

// Closing is not enough if a child has inherited it.
FileLock::~FileLock() { flock(descriptor_.get(), LOCK_UN); }

Store::Store(const fs::path& named) {
  std::error_code ignored;
  file_ = named.empty() ? named : fs::absolute(named, ignored);
  if (!named.empty() && (fs::is_directory(named, ignored) || !named.has_filename())) {
    folder_ = file_;
    const bool writable = access(folder_.c_str(), W_OK) == 0 || errno == ENOENT;
    file_ = writable ? folder_ / file_name : fs::path();
  }
  if (file_.empty()) {
    file_ = cache_file();
    file_is_cache_ = true;
  }
}

Profile Store::load_own_file() const {
  std::error_code error;
  // An empty file, as from mktemp, holds nothing to lose.
  if (!fs::is_regular_file(file_, error) || fs::file_size(file_, error) == 0) {
    return {};
  }
  try {
    return Profile::load(file_);
  } catch (const ProfileError&) {
    if (file_is_cache_) {
      return {};
    }
    throw;
  }
}

Profile Store::load() const {
  std::error_code ignored;
  std::set<fs::path> files;
  for (const auto& entry : fs::directory_iterator(folder_, ignored)) {
    if (entry.path().extension() == ".json" && entry.path() != file_) {
      files.insert(entry.path());
    }
  }
  Profile profile;
  for (const fs::path& file : files) {
    merge(profile, Profile::load(file));
  }
  merge(profile, load_own_file());
  return profile;
}

void Store::save(const Profile& entries) const {
  if (file_.empty()) {
    throw ProfileError("cannot save the profile: neither XDG_CACHE_HOME nor HOME is set");
  }
  Profile profile = load_own_file();
  merge(profile, entries);
  if (file_is_cache_) {
    profile.hosts.resize(std::min(profile.hosts.size(), most_cached_entries));
    profile.devices.resize(std::min(profile.devices.size(), most_cached_entries));
  }
  profile.save(file_);
}

FileLock Store::lock(double wait_seconds) const {
  std::error_code ignored;
  const bool lockable = !file_.empty() && !fs::is_other(file_, ignored);
  return {lockable ? fs::path(file_.string() + ".lock") : fs::path(), wait_seconds};
}

}  // namespace breakeven::calibration
