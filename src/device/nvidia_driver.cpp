#include "device/nvidia_driver.hpp"

#include "basics/formatted.hpp"
#include "system/guards.hpp"
#include "system/module.hpp"

#include <breakeven/errors.hpp>

#include <dlfcn.h>

namespace breakeven::device {
namespace {

template <class Function>
Function* driver_function(const char* name) {
  void* driver = system::open_library("libcuda.so.1", RTLD_LAZY);
  void* function = driver == nullptr ? nullptr : dlsym(driver, name);
  if (function == nullptr) {
    dlerror();
    throw DeviceError(driver == nullptr
                          ? "no NVIDIA driver is installed (libcuda.so.1 cannot be loaded)"
                          : formatted("the driver has no {}", name));
  }
  return reinterpret_cast<Function*>(function);
}

}  // namespace

void start_driver() {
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
  int version = 0;
  driver_function<int(int*)>("cuDriverGetVersion")(&version);
  if (version / 1000 < BREAKEVEN_CUDA_MAJOR) {
    throw DeviceError(formatted("the driver is for CUDA {}.{}, and this build needs {}",
                                version / 1000, version % 1000 / 10, BREAKEVEN_CUDA_MAJOR));
  }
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
