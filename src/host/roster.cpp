#include "host/roster.hpp"

#include <fmt/core.h>

#include <fcntl.h>
#include <unistd.h>

#include <chrono>
#include <thread>

namespace breakeven::host {
namespace {

// No UUID has a space in it.
constexpr const char* begun_topic = "has begun";
constexpr const char* settled_topic = "has settled";

/// The byte that stands for one rank of one job under one topic.
struct flock byte_for(int launcher_pid, const std::string& topic, int local_number, short type) {
  const std::size_t hash = std::hash<std::string>()(fmt::format("{} {}", launcher_pid, topic));
  struct flock range {};
  range.l_type = type;
  range.l_whence = SEEK_SET;
  range.l_start = static_cast<off_t>(hash >> 2) + local_number;
  range.l_len = 1;
  return range;
}

}  // namespace

Roster::Roster(const Rank& rank)
    : rank_(rank), descriptor_(open("/dev/shm", O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  mark(begun_topic, true);
}

Roster::~Roster() {
  if (descriptor_ >= 0) {
    close(descriptor_);
  }
}

void Roster::mark(const std::string& topic, bool on) const {
  auto range = byte_for(rank_.launcher_pid, topic, rank_.local_number, on ? F_RDLCK : F_UNLCK);
  fcntl(descriptor_, F_OFD_SETLK, &range);
}

bool Roster::has_mark(const std::string& topic, int local_number) const {
  auto range = byte_for(rank_.launcher_pid, topic, local_number, F_WRLCK);
  return fcntl(descriptor_, F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
}

void Roster::settle(const std::string& uuid) {
  if (!uuid_.empty()) {
    mark(uuid_, false);
  }
  uuid_ = uuid;
  if (!uuid_.empty()) {
    mark(uuid_, true);
  }
  mark(settled_topic, true);
}

int Roster::sharers(const std::function<bool(int)>& is_expected) const {
  using Clock = std::chrono::steady_clock;
  const auto deadline = Clock::now() + std::chrono::seconds(3);
  int count = 1;
  for (int other = 0; other < rank_.local_size; ++other) {
    if (other == rank_.local_number) {
      continue;
    }
    while (has_mark(begun_topic, other) && !has_mark(settled_topic, other) &&
           Clock::now() < deadline) {
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    const bool is_known = !uuid_.empty() && has_mark(settled_topic, other);
    count += (is_known ? has_mark(uuid_, other) : is_expected(other)) ? 1 : 0;
  }
  return count;
}

}  // namespace breakeven::host
