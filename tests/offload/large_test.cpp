// Sizes at which the default tiles and chunks come into play, and strides past 32 bits.
#include "tests/offload/checks.hpp"
#include "tests/support/contexts.hpp"

#include <sys/mman.h>

namespace breakeven::testing::large {
namespace {

/// Too large for a naive product, so results are checked through their product with a vector.
class Large {
 public:
  Large(Index rows, Index cols, std::uint64_t seed)
      : memory_((rows + 3) * cols), view_(col_major(memory_.data(), rows, cols, rows + 3)) {
    for (double& value : memory_) {
      seed = seed * 6364136223846793005U + 1442695040888963407U;
      value = static_cast<double>(seed >> 11U) * 0x1p-52 - 1;
    }
  }

  [[nodiscard]] MatrixView<double> view() const { return view_; }

  void make_dominant() {
    for (Index i = 0; i < view_.rows(); ++i) {
      view_(i, i) += static_cast<double>(view_.rows());
    }
  }

 private:
  std::vector<double> memory_;
  MatrixView<double> view_;
};

Dense times(MatrixView<double> a, const Dense& vector, std::optional<Triangle> triangle = {}) {
  std::vector<double> sums(a.rows());
  for (Index j = 0; j < a.cols(); ++j) {
    const double factor = vector(j, 0).real();
    const Index end = triangle == Triangle::upper ? j + 1 : a.rows();
    for (Index i = triangle == Triangle::lower ? j : 0; i < end; ++i) {
      sums[i] += a(i, j) * factor;
    }
  }
  return Dense::of(col_major(sums.data(), a.rows(), 1));
}

/// With the symmetric matrix that a's lower triangle stands for.
Dense symmetric_times(MatrixView<double> a, const Dense& vector) {
  const Dense diagonal =
      Dense::generate(a.rows(), 1, [&](Index i, Index /*col*/) { return a(i, i) * vector(i, 0); });
  return times(a, vector, Triangle::lower) + times(a.transposed(), vector, Triangle::upper) +
         -1.0 * diagonal;
}

constexpr Index n = 1103;
/// About the product of the norms of two such matrices.
constexpr double scale = n * n / 3.0;

class LargeCalls : public DeviceTest {
 protected:
  Context& ctx_ = forced_context();
  const Dense probe_ = random_matrix<double>(n, 1, 9);
  Large a_{n, n, 1};
  Large b_{n, n, 2};
};

TEST_F(LargeCalls, Gemm) {
  const Large c(n, n, 3);
  const Dense expected =
      2.0 * times(a_.view(), times(b_.view().transposed(), probe_)) + 0.5 * times(c.view(), probe_);
  EXPECT_TRUE(ran_on(Mode::gpu, gemm(ctx_, 2, a_.view(), b_.view().transposed(), 0.5, c.view())));
  EXPECT_TRUE(is_close<double>(times(c.view(), probe_), expected, scale));
}

TEST_F(LargeCalls, Syrk) {
  const double above = b_.view()(n - 2, n - 1);
  const Dense expected = times(a_.view(), times(a_.view().transposed(), probe_)) +
                         0.5 * symmetric_times(b_.view(), probe_);
  EXPECT_TRUE(ran_on(Mode::gpu, syrk(ctx_, 1, a_.view(), 0.5, b_.view())));
  EXPECT_TRUE(is_close<double>(symmetric_times(b_.view(), probe_), expected, scale));
  EXPECT_EQ(b_.view()(n - 2, n - 1), above);
}

TEST_F(LargeCalls, Trsm) {
  a_.make_dominant();
  const Dense expected = times(b_.view(), probe_);
  EXPECT_TRUE(ran_on(Mode::gpu, trsm(ctx_, 1, a_.view(), b_.view())));
  EXPECT_TRUE(
      is_close<double>(times(a_.view(), times(b_.view(), probe_), Triangle::lower), expected, n));
}

TEST_F(LargeCalls, SolveByLu) {
  const Large x(n, 1, 3);
  const MatrixView<double> b = b_.view().block(0, 0, n, 1);
  for (const MatrixView<double> a : {a_.view(), a_.view().transposed()}) {
    EXPECT_TRUE(ran_on(Mode::gpu, solve(ctx_, a, b, x.view())));
    const Dense solution = Dense::of(x.view());
    EXPECT_TRUE(is_close<double>(times(a, solution), Dense::of(b), n * norm(solution)));
  }
}

TEST_F(LargeCalls, SolveByCholesky) {
  a_.make_dominant();
  const Large x(n, 1, 3);
  const MatrixView<double> b = b_.view().block(0, 0, n, 1);
  EXPECT_TRUE(ran_on(
      Mode::gpu, solve(ctx_, a_.view(), b, x.view(), {.structure = Structure::positive_definite})));
  EXPECT_TRUE(is_close<double>(symmetric_times(a_.view(), Dense::of(x.view())), Dense::of(b), n));
}

/// Three square matrices in an address range of which only their own pages are ever touched.
class SparseMapping {
 public:
  static constexpr Index order = 6;

  explicit SparseMapping(Index ld)
      : ld_(ld),
        bytes_(((order - 1) * ld + 3 * order) * sizeof(float)),
        memory_(mmap(nullptr, bytes_, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)) {
    if (memory_ == MAP_FAILED) {
      throw std::system_error(errno, std::generic_category(), "mmap");
    }
  }
  SparseMapping(const SparseMapping&) = delete;
  SparseMapping& operator=(const SparseMapping&) = delete;
  ~SparseMapping() { munmap(memory_, bytes_); }

  [[nodiscard]] MatrixView<float> place(Index slot, const Dense& values) const {
    const auto view = col_major(static_cast<float*>(memory_) + slot * order, order, order, ld_);
    for (Index j = 0; j < order; ++j) {
      for (Index i = 0; i < order; ++i) {
        view(i, j) = narrow<float>(values(i, j));
      }
    }
    return view;
  }

 private:
  Index ld_;
  std::size_t bytes_;
  void* memory_;
};

void expect_right_with_stride(Index ld, Mode mode) {
  SCOPED_TRACE(to_string(mode));
  constexpr Index order = SparseMapping::order;
  Context& ctx = forced_context();
  const SparseMapping mapping(ld);
  const Dense a0 = positive_definite_matrix<float>(order, 1);
  const Dense b0 = random_matrix<float>(order, order, 2);
  const MatrixView<float> a = mapping.place(0, a0);
  const MatrixView<float> b = mapping.place(1, b0);
  const MatrixView<float> c = mapping.place(2, b0);

  EXPECT_TRUE(ran_on(mode, gemm(ctx, 1, a, b.transposed(), 1, c, {mode})));
  EXPECT_TRUE(is_close<float>(Dense::of(c), a0 * transposed(b0) + b0, norm(a0) * norm(b0)));
  for (const Structure structure : {Structure::general, Structure::positive_definite}) {
    const MatrixView<float> x = mapping.place(2, b0);
    EXPECT_TRUE(ran_on(mode, solve(ctx, a, b, x, {.structure = structure, .mode = mode})));
    EXPECT_TRUE(solves<float>(a0, Dense::of(x), b0));
  }
  std::vector<Index> pivots(order);
  EXPECT_TRUE(ran_on(mode, getrf(ctx, b, pivots, {mode})));
  EXPECT_TRUE(is_close<float>(lu_product(Dense::of(b), pivots), b0, norm(b0)));
}

using HugeStrides = DeviceTest;

TEST_F(HugeStrides, OffsetsPast31BitsAreRight) {
  // The stride is past 2³¹ bytes, and the last columns start past 2³¹ elements.
  for (const Mode mode : {Mode::cpu, Mode::gpu}) {
    expect_right_with_stride((Index{1} << 29) + 3, mode);
  }
}

TEST_F(HugeStrides, AStrideThatNoIntHoldsIsRight) {
  for (const Mode mode : {Mode::cpu, Mode::gpu}) {
    expect_right_with_stride((Index{1} << 31) + 3, mode);
  }
}

}  // namespace
}  // namespace breakeven::testing::large
