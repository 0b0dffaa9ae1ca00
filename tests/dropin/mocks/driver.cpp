// Enough of NVIDIA's driver for its libraries to be looked for.

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>

namespace {

/// It exists for as long as the card's context.
std::string context_file(int card) {
  return std::getenv("MOCK_CONTEXTS") + ("/context" + std::to_string(card));
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" int cuInit(unsigned /*flags*/) { return 0; }

extern "C" int cuDriverGetVersion(int* version) {
  *version = 99000;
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
