// An ordinary ScaLAPACK program, to be run with and without the drop-in:
//
//   mpirun -np 4 breakeven run -- example_scalapack gemm|gesv N BLOCK PANEL...
//
// For each PANEL it times pdgemm or pdgesv on random matrices, and checks the residual. A PANEL of
// 0 leaves the width to ScaLAPACK, or to `breakeven run --panel`.
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <random>
#include <string>
#include <vector>

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
using Flag = const char*;
using Int = const int*;
using In = const double*;

void Cblacs_pinfo(int* rank, int* ranks);
void Cblacs_get(int context, int what, int* value);
void Cblacs_gridinit(int* context, Flag order, int rows, int cols);
void Cblacs_gridinfo(int context, int* rows, int* cols, int* row, int* col);
void Cblacs_barrier(int context, Flag scope);
void Cblacs_exit(int keeps_mpi);
int numroc_(Int n, Int block, Int process, Int first_process, Int processes);
double pdlange_(Flag, Int m, Int n, In a, Int, Int, Int, double* work, std::size_t);
void pdgemv_(Flag, Int m, Int n, In alpha, In a, Int, Int, Int, In x, Int, Int, Int, Int, In beta,
             double* y, Int, Int, Int, Int);
void pdgemm_(Flag, Flag, Int m, Int n, Int k, In alpha, In a, Int, Int, Int, In b, Int, Int, Int,
             In beta, double* c, Int, Int, Int);
void pdgesv_(Int n, Int nrhs, double* a, Int, Int, Int, int* pivots, double* b, Int, Int, Int,
             int* info);
}
// NOLINTEND(readability-identifier-naming)

namespace {

constexpr int one = 1;
constexpr double epsilon = std::numeric_limits<double>::epsilon();

int panel = 0;

/// The most nearly square grid of all the ranks.
struct Grid {
  Grid() {
    int ranks = 0;
    Cblacs_pinfo(&rank, &ranks);
    for (int divisor = 1; divisor * divisor <= ranks; ++divisor) {
      rows = ranks % divisor == 0 ? divisor : rows;
    }
    Cblacs_get(-1, 0, &context);
    Cblacs_gridinit(&context, "Row", rows, ranks / rows);
    Cblacs_gridinfo(context, &rows, &cols, &row, &col);
  }

  int rank = 0;
  int context = 0;
  int rows = 1;
  int cols = 1;
  int row = 0;
  int col = 0;
};

/// A random matrix, dealt out in square blocks.
struct Matrix {
  Matrix(const Grid& grid, int height, int width, int block, int seed) : rows(height), cols(width) {
    const int first = 0;
    const int ld = std::max(numroc_(&rows, &block, &grid.row, &first, &grid.rows), 1);
    const int local_cols = std::max(numroc_(&cols, &block, &grid.col, &first, &grid.cols), 1);
    descriptor = {1, grid.context, rows, cols, block, block, first, first, ld};
    local.resize(static_cast<std::size_t>(ld) * local_cols);
    std::mt19937_64 random(16 * grid.rank + seed);
    std::ranges::generate(local,
                          [&] { return static_cast<double>(random() >> 11) * 0x1p-53 - 0.5; });
  }

  /// Frobenius's.
  [[nodiscard]] double norm() const {
    return pdlange_("F", &rows, &cols, local.data(), &one, &one, descriptor.data(), nullptr, 1);
  }

  int rows;
  int cols;
  std::array<int, 9> descriptor{};
  std::vector<double> local;
};

/// y = a x + beta y. Level-2 BLAS always runs on the CPU, so it is an independent check.
void multiply(const Matrix& a, const Matrix& x, double beta, Matrix& y) {
  const double alpha = 1;
  pdgemv_("N", &a.rows, &a.cols, &alpha, a.local.data(), &one, &one, a.descriptor.data(),
          x.local.data(), &one, &one, x.descriptor.data(), &one, &beta, y.local.data(), &one, &one,
          y.descriptor.data(), &one);
}

template <class Work>
double seconds_on(const Grid& grid, const Work& work) {
  Cblacs_barrier(grid.context, "All");
  const auto start = std::chrono::steady_clock::now();
  work();
  Cblacs_barrier(grid.context, "All");
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

struct Outcome {
  double seconds;
  double residual;  ///< Relative to the operands' norms, in units of epsilon.
};

Outcome gemm(const Grid& grid, const Matrix& a, const Matrix& b, Matrix& c, const Matrix& x) {
  const double alpha = 1;
  const double beta = 0;
  const double seconds = seconds_on(grid, [&] {
    pdgemm_("N", "N", &c.rows, &c.cols, &a.cols, &alpha, a.local.data(), &one, &one,
            a.descriptor.data(), b.local.data(), &one, &one, b.descriptor.data(), &beta,
            c.local.data(), &one, &one, c.descriptor.data());
  });
  Matrix bx = x;
  Matrix difference = x;
  multiply(b, x, 0, bx);
  multiply(a, bx, 0, difference);
  multiply(c, x, -1, difference);
  return {seconds, difference.norm() / (a.norm() * bx.norm() * epsilon)};
}

Outcome gesv(const Grid& grid, const Matrix& a, const Matrix& b) {
  Matrix factors = a;
  Matrix x = b;
  std::vector<int> pivots(2 * static_cast<std::size_t>(a.rows) + a.descriptor[4]);
  int info = 0;
  const double seconds = seconds_on(grid, [&] {
    pdgesv_(&a.rows, &one, factors.local.data(), &one, &one, a.descriptor.data(), pivots.data(),
            x.local.data(), &one, &one, x.descriptor.data(), &info);
  });
  Matrix difference = b;
  multiply(a, x, -1, difference);
  return {seconds, info != 0 ? std::numeric_limits<double>::infinity()
                             : difference.norm() / (a.norm() * x.norm() * epsilon)};
}

/// 0 unless all of `word` is a size.
int size_in(const char* word) {
  char* end = nullptr;
  const long size = std::strtol(word, &end, 10);
  return *end == '\0' && size > 0 && size < 1 << 24 ? static_cast<int>(size) : 0;
}

}  // namespace

/// Replaces PBLAS's own, which answers 32. It is the inner dimension of pdgemm's local products,
/// whatever the block size of the matrices.
extern "C" int pilaenv_(Int context, Flag type) {  // NOLINT(readability-identifier-naming)
  static auto* const next = reinterpret_cast<int (*)(Int, Flag)>(dlsym(RTLD_NEXT, "pilaenv_"));
  return panel > 0 ? panel : next(context, type);
}

int main(int argc, char** argv) {
  const std::string routine = argc > 4 ? argv[1] : "";
  const bool is_gemm = routine == "gemm";
  const auto is_panel = [](const char* word) {
    return size_in(word) > 0 || word == std::string("0");
  };
  if ((!is_gemm && routine != "gesv") || !std::all_of(argv + 2, argv + 4, size_in) ||
      !std::all_of(argv + 4, argv + argc, is_panel)) {
    static_cast<void>(std::fprintf(stderr, "usage: %s gemm|gesv N BLOCK PANEL...\n", argv[0]));
    return 2;
  }
  const int n = size_in(argv[2]);
  const int block = size_in(argv[3]);
  const Grid grid;
  const Matrix a(grid, n, n, block, 0);
  const Matrix b(grid, n, is_gemm ? n : 1, block, 1);
  Matrix c(grid, n, b.cols, block, 2);
  const Matrix x(grid, n, 1, block, 3);
  bool all_passed = true;
  for (int word = 4; word < argc; ++word) {
    panel = size_in(argv[word]);
    const Outcome outcome = is_gemm ? gemm(grid, a, b, c, x) : gesv(grid, a, b);
    const bool passed = outcome.residual < 16;
    all_passed = all_passed && passed;
    if (grid.rank == 0) {
      std::printf("pd%s n=%d grid=%dx%d block=%d panel=%d seconds=%.3f residual=%.3g %s\n",
                  routine.c_str(), n, grid.rows, grid.cols, block, pilaenv_(&grid.context, "D"),
                  outcome.seconds, outcome.residual, passed ? "PASSED" : "FAILED");
      static_cast<void>(std::fflush(stdout));
    }
  }
  Cblacs_exit(0);
  return all_passed ? 0 : 1;
}
