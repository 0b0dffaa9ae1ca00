#include "dropin/entry.hpp"

#include "system/uncancellable.hpp"

#include <cerrno>
#include <limits>

namespace breakeven::dropin {
namespace {

/// Above 0 beneath a routed call, a probe, a redo or a simulated kernel.
thread_local int depth = 0;

template <class Counter>
class Raised {
 public:
  explicit Raised(Counter& counter) : counter_(counter) { ++counter_; }
  Raised(const Raised&) = delete;
  Raised& operator=(const Raised&) = delete;
  ~Raised() { --counter_; }

 private:
  Counter& counter_;
};

/// getri reports the work space that it would have liked. The device needs none of it.
void report_work_size(const Decoded& decoded) {
  with_scalar(decoded.call.scalar, [&]<class T>(T /*type*/) {
    *pointer<T>(decoded.work) = static_cast<Real<T>>(std::max<Index>(decoded.call.n, 1));
  });
}

}  // namespace

bool is_nested(const void* caller) { return depth > 0 || is_beneath_routed_call(caller); }

Handled route(Library& library, const Decoded& decoded, const Forwarder& forwarder) {
  const int saved_errno = errno;
  const Raised nested(depth);
  const Settings settings = current_settings;
  std::atomic<double>& bypass_flops = library.bypass_flops(settings, family_of(decoded.call));
  const auto original = [&] {
    const Raised busy(library.busy);
    forwarder.run(forwarder.closure);
    return decoded.info == 0 ? 0 : load_integer(decoded.info, library.wide);
  };
  if (is_bypassed(library, decoded.call)) {
    original();
    return Handled::by_library;
  }
  const system::Uncancellable uncancellable;
  const Bridge* bridge = core();
  if (bridge == nullptr) {
    bypass_flops = std::numeric_limits<double>::max();
    errno = saved_errno;
    return Handled::no;
  }
  Routed routed;
  bridge->route(settings, library.id, decoded.call, Original::of(original), routed);
  bypass_flops.store(routed.bypass_flops, std::memory_order_relaxed);
  if (!routed.ran_original && decoded.info != 0) {
    store_integer(decoded.info, library.wide, routed.info);
  }
  if (!routed.ran_original && decoded.work != 0) {
    report_work_size(decoded);
  }
  errno = saved_errno;
  return routed.ran_original ? Handled::by_library : Handled::by_device;
}

}  // namespace breakeven::dropin

/// This thread's depth, for the code in other modules that calls a BLAS on our behalf.
extern "C" BREAKEVEN_API int* breakeven_blas_depth() { return &breakeven::dropin::depth; }
