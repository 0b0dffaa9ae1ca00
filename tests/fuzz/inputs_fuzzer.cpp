// A libFuzzer target for the text that users write: lines of BREAKEVEN_NAME=value, or a profile.
// Either is refused with its typed error, or is fit to use. scripts/fuzz builds and runs it.
#include "policy/choose.hpp"

#include <breakeven/errors.hpp>

#include <cstdlib>
#include <random>
#include <sstream>

namespace {

using namespace breakeven;

void insist(bool holds) {
  if (!holds) {
    std::abort();
  }
}

void read_settings(const std::string& text) {
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t equals = std::min(line.find('='), line.size());
    Options options;
    try {
      options.set(line.substr(0, equals), line.substr(std::min(equals + 1, line.size())));
    } catch (const InvalidArgument& error) {
      insist(std::string_view(error.what()).find('\n') == std::string_view::npos);
    }
    insist(options.threads >= 0 && options.tile >= 0 && options.idle_seconds >= 0);
    for (const MemoryBudget& budget : {options.device_memory, options.pinned_memory}) {
      insist(budget.share >= 0 && budget.share <= 1);
    }
  }
}

void route_by(const HostProfile& host, const DeviceProfile& device) {
  const std::vector<Family> families{{Routine::gemm, ScalarType::d},
                                     {Routine::solve_lu, ScalarType::d}};
  const Model model(host, device, {.device_bytes = device.memory_bytes}, families);
  for (const Family family : families) {
    for (const Index n : {1, 300, 20000}) {
      const Plan plan = choose(model, square_call(family, n));
      insist(plan.cpu_seconds.value_or(0) >= 0 && plan.gpu_seconds.value_or(0) >= 0);
    }
  }
}

void read_profile(const std::string& text) {
  Profile profile;
  try {
    profile = Profile::from_json(text);
  } catch (const ProfileError&) {
    return;
  }
  insist(Profile::from_json(profile.to_json()) == profile);
  if (!profile.hosts.empty() && !profile.devices.empty()) {
    route_by(profile.hosts.front(), profile.devices.front());
  }
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

// Changing bytes seldom leaves valid JSON, so every other change replaces one number.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t room, unsigned seed) {
  std::minstd_rand dice(seed);
  std::string text(data, data + size);
  const std::size_t begin = text.find_first_of("0123456789", dice() % (size + 1));
  if (dice() % 2 == 0 || begin == std::string::npos) {
    return LLVMFuzzerMutate(data, size, room);
  }
  constexpr std::array exponents{"e-320", "e-12", "e-3", "", "e3", "e9", "e17", "e999"};
  text.replace(begin, text.find_first_not_of("0123456789.e+-", begin) - begin,
               std::to_string(dice() % 10) + exponents.at(dice() % exponents.size()));
  return text.copy(reinterpret_cast<char*>(data), room);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string text(data, data + size);
  (text.starts_with("BREAKEVEN_") ? read_settings : read_profile)(text);
  return 0;
}
// NOLINTEND(readability-identifier-naming)
