#include "cuda/current.hpp"

#include "basics/made_once.hpp"
#include "cuda/driver.hpp"

namespace breakeven::cuda {
namespace {

struct ContextFunctions {
  BREAKEVEN_DRIVER_FUNCTION(get_current, cuCtxGetCurrent);
  BREAKEVEN_DRIVER_FUNCTION(set_current, cuCtxSetCurrent);
  BREAKEVEN_DRIVER_FUNCTION(get_id, cuCtxGetId);
  BREAKEVEN_DRIVER_FUNCTION(exchange_capture_mode, cuThreadExchangeStreamCaptureMode);
};

const ContextFunctions& driver() {
  return made_once([] { return ContextFunctions(); });
}

}  // namespace

void CardContext::require_intact() const {
  unsigned long long now = 0;
  const CUresult status = driver().get_id(handle, &now);
  if (status == CUDA_ERROR_CONTEXT_IS_DESTROYED || (status == CUDA_SUCCESS && now != id)) {
    throw DeviceError("the program has reset the device");
  }
  check(status, "finding the context");
}

void Current::load() { driver(); }

CardContext Current::get() {
  CardContext context;
  check(driver().get_current(&context.handle), "finding the context");
  check(driver().get_id(context.handle, &context.id), "finding the context");
  return context;
}

Current::Current() noexcept {
  driver().get_current(&previous_);
  driver().exchange_capture_mode(&capture_mode_);
}

// If setting it fails, so does the call that it guards, and that one is checked.
Current::Current(const CardContext& context) : Current() {
  context.require_intact();
  driver().set_current(context.handle);
}

Current::~Current() {
  driver().exchange_capture_mode(&capture_mode_);
  driver().set_current(previous_);
}

}  // namespace breakeven::cuda
