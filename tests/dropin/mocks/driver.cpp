// Enough of NVIDIA's driver for its libraries to be looked for. Like the real one, it reads its
// variable only once, and cannot start in the child of a process in which it has.

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>

namespace {

pid_t started_in = 0;
int first_card = 0;

/// It exists for as long as the card's context.
std::string context_file(int card) {
  return std::getenv("MOCK_CONTEXTS") + ("/context" + std::to_string(card));
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" int cuInit(unsigned /*flags*/) {
  constexpr int not_initialized = 3;
  if (started_in == 0) {
    const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
    first_card = visible != nullptr ? std::stoi(visible) : 0;
    started_in = getpid();
  }
  return started_in == getpid() ? 0 : not_initialized;
}

extern "C" int mock_first_card() { return first_card; }

extern "C" int cuDeviceGetCount(int* count) {
  *count = 4;
  return 0;
}

extern "C" int cuDriverGetVersion(int* version) {
  const char* given = std::getenv("MOCK_DRIVER_VERSION");
  *version = given != nullptr ? std::stoi(given) : 99000;
  return 0;
}

extern "C" int cuDeviceGet(int* card, int index) {
  *card = index;
  return std::getenv("MOCK_CONTEXTS") == nullptr ? 1 : 0;
}

extern "C" int cuDevicePrimaryCtxRetain(void** /*context*/, int card) {
  return close(creat(context_file(card).c_str(), S_IRUSR));
}

extern "C" int cuDevicePrimaryCtxRelease_v2(int card) {
  const std::string file = context_file(card);
  return std::rename(file.c_str(), (file + ".released").c_str());
}
// NOLINTEND(readability-identifier-naming)
