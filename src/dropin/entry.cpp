#include "dropin/entry.hpp"

#include "dropin/decode.hpp"
#include "dropin/work_space.hpp"
#include "system/uncancellable.hpp"

#include <cerrno>
#include <limits>

namespace breakeven::dropin {
namespace {

bool has_enough_work_space(const Binding& binding, const CallerArguments& arguments,
                           const Call& call) {
  if (!spec_of(call).is_lapack()) {
    return true;
  }
  if (const WorkSpace least = least_work_space(call); least.is_known && covers(arguments, least)) {
    return true;
  }
  return covers(arguments, {1, 1, 1}) && !is_bypassed(*binding.library, call) &&
         covers(arguments, query_work_space(arguments, binding.function));
}

/// The device takes only a matrix that needs no balancing.
void fill_in_balancing(const CallerArguments& arguments, const Call& call) {
  store_integer(arguments.address(specs::ilo), arguments.wide, 1);
  store_integer(arguments.address(specs::ihi), arguments.wide, call.n);
  with_scalar(call.scalar, [&]<class T>(T /*type*/) {
    std::fill_n(static_cast<Real<T>*>(arguments.address(specs::scales)), call.n, Real<T>{1});
    *static_cast<Real<T>*>(arguments.address(specs::abnrm)) = static_cast<Real<T>>(*call.norm);
  });
}

/// After the device has run a call: the outputs that a Call has no place for.
void fill_in(const Binding& binding, const CallerArguments& arguments, const Call& call,
             Index info) {
  if (arguments.has(specs::length(Slot::scalars))) {
    query_work_space(arguments, binding.function);
  }
  for (const auto& [argument, value] :
       {std::pair{specs::info, info}, std::pair{specs::count, *call.count}}) {
    if (void* address = arguments.address(argument)) {
      store_integer(address, arguments.wide, value);
    }
  }
  for (Index i = 0; gives_failures(call) && i < *call.count; ++i) {
    Pivots{arguments.address(specs::ifail), arguments.wide}.set(i, 0);
  }
  if (call.norm != nullptr) {
    fill_in_balancing(arguments, call);
  }
  if (gives_supports(call, *call.count)) {
    const Pivots supports{arguments.address(specs::isuppz), arguments.wide};
    for (Index i = 0; i < call.n; ++i) {
      supports.set(2 * i, 1);
      supports.set(2 * i + 1, call.n);
    }
  }
}

}  // namespace

bool is_nested(const void* caller) { return depth > 0 || is_beneath_routed_call(caller); }

bool try_route(const Binding& binding, const CallerArguments& arguments, OwnCall own_call) {
  std::optional<Call> call = is_query(arguments) ? std::nullopt : decode(arguments);
  if (!call || !has_enough_work_space(binding, arguments, *call)) {
    return false;
  }
  Library& library = *binding.library;
  const int saved_errno = errno;
  const Raised nested(depth);
  const Settings settings = current_settings;
  std::atomic<double>& bypass_flops = library.bypass_flops(settings, family_of(*call));
  if (is_bypassed(library, *call)) {
    const Raised busy(library.busy);
    own_call();
    return true;
  }
  const system::Uncancellable uncancellable;
  const Bridge* bridge = core();
  if (bridge == nullptr) {
    bypass_flops = std::numeric_limits<double>::max();
    errno = saved_errno;
    return false;
  }
  Index count = 0;
  call->count = &count;
  double norm = 0;
  call->norm = arguments.has(specs::abnrm) ? &norm : nullptr;
  const auto counted_call = [&] {
    const Raised busy(library.busy);
    const Index info = own_call();
    count = arguments.has(specs::count) ? arguments.integer(specs::count) : 0;
    return info;
  };
  Outcome outcome;
  bridge->route(settings, library.id, *call, OwnCall::of(counted_call), outcome);
  bypass_flops.store(outcome.bypass_flops, std::memory_order_relaxed);
  if (!outcome.ran_own_call) {
    fill_in(binding, arguments, *call, outcome.info);
  }
  errno = saved_errno;
  return true;
}

}  // namespace breakeven::dropin

/// This thread's depth, for the code in other modules that calls a BLAS on our behalf.
extern "C" BREAKEVEN_API int* breakeven_blas_depth() { return &breakeven::dropin::depth; }
