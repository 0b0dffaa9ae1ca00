#include "remote/reach.hpp"

#include "basics/hash.hpp"
#include "system/machine.hpp"

#include <algorithm>
#include <fstream>
#include <set>
#include <sstream>

namespace breakeven::remote {
namespace {

/// A control group decides which cards a process may open, and ends it with its job. All of a
/// user's terminals and logins count as one.
std::uint64_t own_confinement() {
  Hash hash;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (line.starts_with("0::") || line.find("devices") < line.rfind(':')) {
      hash.add(line.substr(0, line.find("/user.slice/")));
    }
  }
  std::error_code ignored;
  for (const char* space : {"/proc/self/ns/pid", "/proc/self/ns/mnt"}) {
    hash.add(std::filesystem::read_symlink(space, ignored).string());
  }
  return hash.value();
}

/// Empty unless the list has nothing but numbers.
std::set<std::string> numbers_in(const std::string& list) {
  std::set<std::string> numbers;
  std::istringstream items(list.find_first_not_of("0123456789,") == std::string::npos ? list : "");
  for (std::string item; std::getline(items, item, ',');) {
    numbers.insert(item);
  }
  return numbers;
}

}  // namespace

Reach Reach::of_this_process() {
  return {own_confinement(), {system::environment("CUDA_VISIBLE_DEVICES")}};
}

bool Reach::may_overlap(const Reach& other) const {
  const std::set<std::string> own = numbers_in(visible.str());
  const std::set<std::string> others = numbers_in(other.visible.str());
  return confinement == other.confinement &&
         (own.empty() || others.empty() || std::ranges::find_first_of(own, others) != own.end());
}

}  // namespace breakeven::remote
