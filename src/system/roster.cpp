#include "system/roster.hpp"

#include <chrono>
#include <thread>

namespace breakeven::system {
namespace {

// The other topics are UUIDs, which have no space in them.
constexpr const char* begun_topic = "has begun";
constexpr const char* settled_topic = "has settled";

}  // namespace

Roster::Roster(const Rank& rank) : rank_(rank), marks_(rank) { marks_.set(begun_topic); }

void Roster::settle(const std::string& uuid) {
  marks_.clear(uuid_);
  uuid_ = uuid;
  marks_.set(uuid_);
  marks_.set(settled_topic);
}

int Roster::sharers(const std::function<bool(int)>& is_expected) const {
  using Clock = std::chrono::steady_clock;
  const auto deadline = Clock::now() + std::chrono::seconds(3);
  int count = 1;
  for (int other = 0; other < rank_.local_size; ++other) {
    if (other == rank_.local_number) {
      continue;
    }
    while (marks_.is_set_by(begun_topic, other) && !marks_.is_set_by(settled_topic, other) &&
           Clock::now() < deadline) {
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    const bool is_known = !uuid_.empty() && marks_.is_set_by(settled_topic, other);
    count += (is_known ? marks_.is_set_by(uuid_, other) : is_expected(other)) ? 1 : 0;
  }
  return count;
}

}  // namespace breakeven::system
