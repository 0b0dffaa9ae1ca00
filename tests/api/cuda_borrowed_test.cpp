#include "cuda/borrowed.hpp"

#include <gtest/gtest.h>

#include <stdexcept>

namespace breakeven::cuda {
namespace {

/// Spares last as long as the process, so no context is used twice.
Borrowed<int>::ContextId new_context() {
  static Borrowed<int>::ContextId count = 0;
  return ++count;
}

auto making(int handle) {
  return [handle] { return handle; };
}

TEST(BorrowedHandle, HasOneUserAtATimeAndThenGoesToTheNext) {
  const auto context = new_context();
  const Borrowed<int> kept(context, making(1));
  EXPECT_EQ(Borrowed<int>(context, making(2)).get(), 2);
  EXPECT_EQ(Borrowed<int>(context, making(3)).get(), 2);
  EXPECT_EQ(kept.get(), 1);
}

TEST(BorrowedHandle, NeverGoesToAnotherCardOrPastAReset) {
  EXPECT_EQ(Borrowed<int>(new_context(), making(1)).get(), 1);
  EXPECT_EQ(Borrowed<int>(new_context(), making(2)).get(), 2);
}

TEST(BorrowedHandle, LeavesNoSpareIfItCannotBeMade) {
  const auto context = new_context();
  const auto failing = []() -> int { throw std::runtime_error("no memory"); };
  EXPECT_THROW(static_cast<void>(Borrowed<int>(context, failing)), std::runtime_error);
  EXPECT_EQ(Borrowed<int>(context, making(1)).get(), 1);
}

}  // namespace
}  // namespace breakeven::cuda
