#include "routines/methods.hpp"

#include <gtest/gtest.h>

namespace breakeven {
namespace {

template <class... Fields>
constexpr bool none_has_a_default = (!std::is_default_constructible_v<Fields> && ...);

// The bindings stop compiling when a field is added, until it is named here too.
TEST(Specs, HaveNoFieldThatCanBeLeftOut) {
  const auto& [routine, names, arguments, exports, sizes, pipeline, traits, objection, flops, cost,
               accesses, work_space, trials, methods] = specs::gemm;
  EXPECT_TRUE(
      (none_has_a_default<decltype(routine), decltype(names), decltype(arguments),
                          decltype(exports), decltype(sizes), decltype(pipeline), decltype(traits),
                          decltype(objection), decltype(flops), decltype(cost), decltype(accesses),
                          decltype(work_space), decltype(methods)>));
  const auto& [shapes, likeness, a, b, comparison] = trials;
  EXPECT_TRUE((none_has_a_default<decltype(shapes), decltype(likeness), decltype(a), decltype(b),
                                  decltype(comparison)>));
  const auto& [method, name, kernels, spare_squares, falls_back, rival] = describe(Method::polar);
  EXPECT_TRUE((none_has_a_default<decltype(method), decltype(name), decltype(kernels),
                                  decltype(spare_squares), decltype(falls_back), decltype(rival)>));
}

TEST(Specs, PassEveryOperandThatTheyUse) {
  for (const RoutineSpec& spec : specs::table) {
    const Accesses access = accesses({.routine = spec.routine, .m = 3, .n = 3, .k = 3});
    for (const Slot slot : operands) {
      const bool is_a = slot == Slot::c && spec.has(Trait::vectors_replace_input);
      EXPECT_EQ(spec.arguments.contains(specs::matrix(slot)),
                !spec.arguments.empty() && access[slot].used() && !is_a)
          << spec.name() << ", operand " << static_cast<int>(slot);
    }
    EXPECT_EQ(spec.arguments.contains(specs::side), spec.has(Trait::sided)) << spec.name();
  }
}

}  // namespace
}  // namespace breakeven
