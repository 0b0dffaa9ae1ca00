#include "dropin/decompositions.hpp"

#include "dropin/lapack_arguments.hpp"
#include "routines/work_space.hpp"

namespace breakeven::dropin {
namespace {

constexpr std::array length_roles{'w', 'r', 'z'};

/// One call that a program made.
class DecompositionCall {
 public:
  DecompositionCall(const Binding& binding, Family family, const host::FortranWords& words)
      : binding_(binding),
        flags_(flag_count(describe(family.routine))),
        words_(words),
        arguments_(family, words, binding.library->wide) {}

  void forward() const { words_.call(binding_.function, flags_); }

  /// False, with nothing done, if the call must go to the caller's library as it is.
  bool try_route() {
    Decoded decoded = arguments_.decode();
    if (!normalize(decoded) || !has_enough_work_space(decoded.call)) {
      return false;
    }
    Index count = 0;
    decoded.call.count = &count;
    const auto original = [&] {
      forward();
      count = arguments_.has('N') ? arguments_.integer('N') : 0;
    };
    const Handled handled = route(*binding_.library, decoded, Forwarder::of(original));
    if (handled == Handled::by_device) {
      fill_in(decoded.call, count);
    }
    return handled != Handled::no;
  }

 private:
  /// Has the library write the lengths that it would like into the first element of each work
  /// space, which is also what it leaves there after a call.
  void query() const {
    const Index asking = -1;
    Index info = 0;
    host::FortranWords words = words_;
    words.replace(arguments_.position('I'), &info);
    for (const char role : length_roles) {
      if (arguments_.has(role)) {
        words.replace(arguments_.position(role), &asking);
      }
    }
    words.call(binding_.function, flags_);
  }

  [[nodiscard]] bool covers(const WorkSpace& wanted) const {
    const auto holds = [&](char role, double length) {
      return !arguments_.has(role) || static_cast<double>(arguments_.integer(role)) >= length;
    };
    return holds('w', wanted.scalars) && holds('r', wanted.reals) && holds('z', wanted.integers);
  }

  /// The device needs none of it, but a call that the library would refuse must still be refused.
  [[nodiscard]] bool has_enough_work_space(const Call& call) const {
    if (call.routine != Routine::gelsd && covers(least_work_space(call))) {
      return true;
    }
    if (!covers({1, 1, 1}) || is_bypassed(*binding_.library, call)) {
      return false;
    }
    query();
    return covers({arguments_.real('W'), arguments_.has('r') ? arguments_.real('R') : 0,
                   arguments_.has('z') ? static_cast<double>(arguments_.integer('Z')) : 0});
  }

  /// The outputs that a Call has no place for.
  void fill_in(const Call& call, Index count) const {
    const bool wide = binding_.library->wide;
    query();
    if (arguments_.has('N')) {
      store_integer(arguments_.address('N'), wide, count);
    }
    // syevr gives each eigenvector's support only when it is asked for all of them.
    if (call.routine == Routine::syevr && call.spectrum.kind != Spectrum::Kind::interval &&
        count == call.n) {
      const Pivots supports{pointer<void>(arguments_.address('Q')), wide};
      for (Index i = 0; i < count; ++i) {
        supports.set(2 * i, 1);
        supports.set(2 * i + 1, call.n);
      }
    }
  }

  const Binding& binding_;
  std::size_t flags_;
  const host::FortranWords& words_;
  LapackArguments arguments_;
};

static_assert(std::is_trivially_destructible_v<DecompositionCall>);

}  // namespace

void enter_decomposition(Symbol& symbol, const void* caller, Family family,
                         const host::FortranWords& words) {
  const Binding& binding = binding_for(symbol, caller);
  if (binding.narrows) {
    return call_narrowed(symbol, binding.function, family, words);
  }
  DecompositionCall call(binding, family, words);
  if (!binding.library->understood || is_nested(caller) || !call.try_route()) {
    call.forward();
  }
}

}  // namespace breakeven::dropin
