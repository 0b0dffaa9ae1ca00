// Views in which neither the rows nor the columns are contiguous.
#include "tests/offload/decomposition_checks.hpp"
#include "tests/offload/route_test.hpp"
#include "tests/support/text.hpp"

namespace breakeven::testing {
namespace {

constexpr Layout strided_columns{.step = 2};
constexpr Layout strided_rows{.order = Order::row_major, .step = 3};

using Strides = RouteTest;
INSTANTIATE_TEST_SUITE_P(, Strides, ::testing::ValuesIn(routes),
                         ::testing::PrintToStringParamName());

TEST_P(Strides, EveryOperationReadsAndWritesOnlyTheirElements) {
  for (const Check check :
       {check_gemm,  check_gemv,  check_hemm,  check_syrk,          check_her2k,
        check_trmm,  check_trsm,  check_gram,  check_solve,         check_solve_in_place,
        check_gesv,  check_getrs, check_getri, check_posv,          check_potri,
        check_trtrs, check_trtri, check_qr,    check_least_squares, check_minimum_norm,
        check_eigh,  check_svd}) {
    expect_right(
        check,
        Cases({.type = Type::z, .a = strided_columns, .b = strided_rows, .c = strided_columns}));
    expect_right(
        check,
        Cases({.type = Type::s, .a = strided_rows, .b = strided_columns, .c = strided_rows}));
    expect_right(check, Cases({.b = strided_columns, .triangle = Triangle::upper}));
  }
}

TEST_P(Strides, AMatrixTimesItsOwnConjugateIsTwoOperands) {
  const Dense values = random_matrix<Number>(9, 9, 1);
  const TestMatrix<Number> a(values, strided_columns);
  TestMatrix<Number> c(values);
  EXPECT_TRUE(
      ran_on(mode(), gemm(context(), 1, a.view().conjugated(), a.view(), 0, c.view(), {mode()})));
  EXPECT_TRUE(c.holds(transposed(adjoint(values)) * values, norm(values) * norm(values)));
}

TEST_P(Strides, AnInputMayLieAmongAnOutputsElements) {
  std::array<double, 8> memory{1, 0, 2, 0, 3, 0, 4, 0};
  const auto even = col_major(memory.data(), 2, 2, 4).stepping(2);
  const auto odd = col_major(memory.data() + 1, 2, 2, 4).stepping(2);
  EXPECT_TRUE(ran_on(mode(), gemm(context(), 1, even, even, 0, odd, {mode()})));
  EXPECT_EQ(memory, (std::array<double, 8>{1, 7, 2, 10, 3, 15, 4, 22}));
}

TEST_P(Strides, ABatchsItemsMayHaveThem) {
  const std::array<double, 8> a{1, 0, 2, 0, 3, 0, 4, 0};
  const std::array<double, 2> b{2, 3};
  std::array<double, 8> c{};
  gemm_batched(context(), 1, BatchView(col_major(a.data(), 2, 1, 4).stepping(2), 2),
               BatchView(col_major(b.data(), 1, 1), 2), 0,
               BatchView(col_major(c.data(), 2, 1, 4).stepping(2), 2), {mode()});
  EXPECT_EQ(c, (std::array<double, 8>{2, 0, 4, 0, 9, 0, 12, 0}));
}

TEST(BadStrides, AreRefusedWithTheirCause) {
  std::array<double, 40> memory{};
  const auto a = col_major(memory.data(), 3, 3, 5);
  const auto c = col_major(memory.data() + 20, 3, 3);
  for (const Index step : {Index{-1}, Index{0}, Index{3}, Index{1} << 62}) {
    EXPECT_EQ(
        message_of<InvalidArgument>([&] { gemm(forced_context(), 1, a.stepping(step), a, 0, c); }),
        "gemm: a is 3x3 with leading dimension 5, so its step must be from 1 to 2, not " +
            std::to_string(step));
  }
  EXPECT_EQ(message_of<InvalidArgument>(
                [&] { gemm(forced_context(), 1, a.stepping(2).in(MemorySpace::device), a, 0, c); }),
            "gemm: a has a step of 2, which only plain host memory may");
  EXPECT_EQ(message_of<InvalidArgument>(
                [&] { static_cast<void>(Resident<double>::borrowing(a.stepping(2))); }),
            "Resident: the borrowed matrix has a step of 2, and must have none");
  a.stepping(2)(2, 1) = 7;
  EXPECT_EQ(Resident<double>::copy_of(a.stepping(2)).read()(2, 1), 7);
}

}  // namespace
}  // namespace breakeven::testing
