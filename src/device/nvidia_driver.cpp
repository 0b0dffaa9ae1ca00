#include "device/nvidia_driver.hpp"

#include "basics/formatted.hpp"
#include "system/guards.hpp"
#include "system/module.hpp"

#include <breakeven/errors.hpp>

#include <dlfcn.h>

#include <algorithm>

namespace breakeven::device {
namespace {

template <class Function>
Function* driver_function(const char* name) {
  void* driver = system::open_library(driver_soname, RTLD_LAZY);
  void* function = driver == nullptr ? nullptr : dlsym(driver, name);
  if (function == nullptr) {
    dlerror();
    throw DeviceError(driver == nullptr ? no_driver : formatted("the driver has no {}", name));
  }
  return reinterpret_cast<Function*>(function);
}

}  // namespace

void start_driver(const std::filesystem::path& file) {
  if (!file.empty()) {
    system::open_library(file.c_str(), RTLD_LAZY);
  }
  if (const int status = driver_function<int(unsigned)>("cuInit")(0); status != 0) {
    constexpr int stub_library = 34;
    const char* cause = nullptr;
    driver_function<int(int, const char**)>("cuGetErrorString")(status, &cause);
    throw DeviceError(formatted("starting the driver: {} (CUDA error {})",
                                status == stub_library ? "libcuda.so.1 is the toolkit's stub"
                                : cause != nullptr     ? cause
                                                       : "it failed",
                                status));
  }
}

int driver_version() {
  int version = 0;
  driver_function<int(int*)>("cuDriverGetVersion")(&version);
  return version;
}

bool is_driver_loaded() {
  return std::ranges::any_of(system::loaded_libraries(), [](const std::filesystem::path& file) {
    return file.filename().string().starts_with("libcuda.so");
  });
}

bool has_one_shared_card() {
  constexpr int compute_mode = 20;
  int count = 0;
  int card = 0;
  int mode = -1;
  return driver_function<int(int*)>("cuDeviceGetCount")(&count) == 0 && count == 1 &&
         driver_function<int(int*, int)>("cuDeviceGet")(&card, 0) == 0 &&
         driver_function<int(int*, int, int)>("cuDeviceGetAttribute")(&mode, compute_mode, card) ==
             0 &&
         mode == 0;
}

EarlyContext::EarlyContext(int index)
    : release_(driver_function<int(int)>("cuDevicePrimaryCtxRelease_v2")) {
  auto* const retain = driver_function<int(void**, int)>("cuDevicePrimaryCtxRetain");
  if (driver_function<int(int*, int)>("cuDeviceGet")(&card_, index) != 0) {
    return;
  }
  try {
    thread_ = system::quiet_thread([this, retain] {
      void* context = nullptr;
      is_retained_ = retain(&context, card_) == 0;
    });
  } catch (const std::system_error&) {
    // Opening the card creates it.
  }
}

EarlyContext::~EarlyContext() {
  const system::Uncancellable uncancellable;
  if (thread_.joinable()) {
    thread_.join();
  }
  if (is_retained_) {
    release_(card_);
  }
}

}  // namespace breakeven::device
