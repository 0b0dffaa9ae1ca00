#include "cache/history.hpp"

#include "cache/history_files.hpp"

#include <algorithm>
#include <cstring>
#include <ctime>
#include <utility>
#include <vector>

namespace breakeven::cache {
namespace {

/// A file holds the bytes of a Gauge and a SecondChance, and then of these.
struct Record {
  std::uint64_t key = 0;
  std::int64_t time = 0;
  Lessons lessons{};
};

static_assert(sizeof(Gauge) == 48 && sizeof(Record) == 120, "the files' heading must change too");

template <class T>
T take(std::string_view& bytes) {
  T value;
  std::memcpy(&value, bytes.data(), sizeof value);
  bytes.remove_prefix(sizeof value);
  return value;
}

template <class T>
void put(std::string& bytes, const T& value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

}  // namespace

std::unique_lock<std::mutex> History::loaded() {
  std::unique_lock lock(mutex_);
  if (!is_loaded_) {
    merge_file();
  }
  return lock;
}

void History::merge_file() {
  const bool was_loaded = std::exchange(is_loaded_, true);
  const std::string contents = read_history(file_).value_or("");
  std::string_view bytes = contents;
  if (bytes.size() < sizeof(Gauge) + sizeof(SecondChance)) {
    return;
  }
  const auto saved = take<Gauge>(bytes);
  const auto second_chance = take<SecondChance>(bytes);
  if (was_loaded) {
    gauge_.improve(saved);
  } else {
    gauge_ = saved;
    second_chance_ = second_chance;
  }
  const std::int64_t oldest = std::time(nullptr) - std::chrono::seconds(history_life).count();
  while (bytes.size() >= sizeof(Record)) {
    const auto record = take<Record>(bytes);
    if (const auto own = entries_.find(record.key);
        record.time > (own == entries_.end() ? oldest : own->second.time)) {
      entries_[record.key] = {Experience(record.lessons), record.time};
    }
  }
}

Experience History::experience(std::uint64_t key) {
  const auto lock = loaded();
  const auto found = entries_.find(key);
  return found == entries_.end() ? Experience() : found->second.experience;
}

void History::observe(std::uint64_t key, const Plan& plan, double seconds, Method ran) {
  const auto lock = loaded();
  Entry& entry = entries_[key];
  entry.experience.observe(plan, seconds, ran);
  entry.time = std::time(nullptr);
  has_changed_ = true;
}

bool History::grants_second_chance(std::uint64_t key, double host_seconds) {
  const auto lock = loaded();
  has_changed_ = true;
  if (!second_chance_.is_due_after(host_seconds)) {
    return false;
  }
  Experience& experience = entries_[key].experience;
  experience = Experience(Lessons{.cpu = experience.lessons().cpu});
  return true;
}

Gauge History::gauge() {
  const auto lock = loaded();
  return gauge_;
}

void History::save() {
  const std::lock_guard lock(mutex_);
  if (!std::exchange(has_changed_, false) || file_.empty()) {
    return;
  }
  merge_file();
  std::vector<Record> records;
  records.reserve(entries_.size());
  for (const auto& [key, entry] : entries_) {
    records.push_back({key, entry.time, entry.experience.lessons()});
  }
  std::ranges::sort(records, std::greater{}, &Record::time);
  records.resize(std::min(records.size(), most_entries));
  std::string bytes;
  put(bytes, gauge_);
  put(bytes, second_chance_);
  for (const Record& record : records) {
    put(bytes, record);
  }
  write_history(file_, bytes);
}

}  // namespace breakeven::cache
