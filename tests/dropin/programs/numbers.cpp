// numbers GROUP: makes a group of unusual calls, then an ordinary one. It prints a line for each:
// `info`, and everything that the call could have written, padding included.
#include "blas.hpp"
#include "square.hpp"

#include <sys/mman.h>

#include <cfenv>
#include <iostream>
#include <limits>
#include <map>
#include <string>

namespace {

constexpr int n = 41;
constexpr int ld = n + 3;
constexpr int none = 0;
constexpr double two = 2;
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr double infinity = std::numeric_limits<double>::infinity();

template <class... Arrays>
void print(int info, const Arrays&... arrays) {
  const auto print_all = [](const auto& array) {
    for (const double value : array) {
      std::cout << ' ' << std::hexfloat << value;
    }
  };
  std::cout << info;
  (print_all(arrays), ...);
  std::cout << '\n';
}

struct Product {
  Square a = Square::random(n, 1);
  Square b = Square::random(n, 2);
  Square c = Square::random(n, 3);
  const char* trans_a = "N";
  const char* trans_b = "N";
  int rows = n;
  int cols = n;
  int depth = n;
  double alpha = 1;
  double beta = 1;
};

void gemm(Product p) {
  dgemm_(p.trans_a, p.trans_b, &p.rows, &p.cols, &p.depth, &p.alpha, p.a.data(), &ld, p.b.data(),
         &ld, &p.beta, p.c.data(), &ld);
  print(0, p.a.values, p.b.values, p.c.values);
}

/// getrf and gesv.
void lu(Square a) {
  Square factors = a;
  Square b = Square::random(n, 2);
  std::vector<int> pivots(n);
  int info = -99;
  dgetrf_(&n, &n, factors.data(), &ld, pivots.data(), &info);
  print(info, factors.values, pivots);
  dgesv_(&n, &n, a.data(), &ld, pivots.data(), b.data(), &ld, &info);
  print(info, a.values, pivots, b.values);
}

/// potrf and posv.
void cholesky(const char* triangle, Square a) {
  Square factor = a;
  Square b = Square::random(n, 2);
  int info = -99;
  dpotrf_(triangle, &n, factor.data(), &ld, &info);
  print(info, factor.values);
  dposv_(triangle, &n, &n, a.data(), &ld, b.data(), &ld, &info);
  print(info, a.values, b.values);
}

Square with_entry(Square a, int i, int j, double value) {
  a(i, j) = value;
  return a;
}

void beta_zero() {
  gemm({.c = Square::filled(n, not_a_number), .beta = 0});
  Square a = Square::random(n, 1);
  Square b = Square::random(n, 2);
  std::vector c(3, Square::filled(n, not_a_number));
  dsymm_("L", "U", &n, &n, &one, a.data(), &ld, b.data(), &ld, &zero, c[0].data(), &ld);
  dsyrk_("L", "N", &n, &n, &one, a.data(), &ld, &zero, c[1].data(), &ld);
  dsyr2k_("U", "T", &n, &n, &one, a.data(), &ld, b.data(), &ld, &zero, c[2].data(), &ld);
  for (const Square& result : c) {
    print(0, result.values);
  }
}

void nothing_to_multiply() {
  gemm({.a = Square::filled(n, not_a_number), .alpha = 0, .beta = 2});
  gemm({.depth = 0, .beta = 2});
  gemm({.rows = 0, .beta = 2});
  gemm({.cols = 0, .beta = 2});
  Square a = Square::random(n, 1);
  Square b = Square::random(n, 2);
  dtrsm_("L", "L", "N", "N", &n, &n, &zero, a.data(), &ld, b.data(), &ld);
  print(0, b.values);
  dsyrk_("L", "N", &n, &none, &one, a.data(), &ld, &two, b.data(), &ld);
  print(0, b.values);
  std::vector<int> pivots(n);
  int info = -99;
  dgesv_(&n, &none, a.data(), &ld, pivots.data(), b.data(), &ld, &info);
  print(info, a.values, pivots, b.values);
}

void non_finite_product() {
  for (const double value : {not_a_number, infinity}) {
    gemm({.a = with_entry(Square::random(n, 1), n / 2, n / 3, value)});
  }
}

/// In place of `info`, each line has the flags that the call raised.
void flags() {
  const auto with_flags = [](const auto& call) {
    Square c = Square::random(n, 3);
    std::feclearexcept(FE_ALL_EXCEPT);
    call(c);
    print(std::fetestexcept(FE_ALL_EXCEPT & ~FE_INEXACT), c.values);
  };
  const auto product = [&](Square a, Square b, double beta) {
    with_flags([&](Square& c) {
      dgemm_("N", "N", &n, &n, &n, &one, a.data(), &ld, b.data(), &ld, &beta, c.data(), &ld);
    });
  };
  const Square ordinary = Square::random(n, 1);
  // Only the last tile overflows, when the others have replaced their part of the input.
  Square huge_corner = with_entry(ordinary, n - 1, n - 1, 1e200);
  product(huge_corner, huge_corner, 1);
  product(Square::filled(n, 0), with_entry(ordinary, 3, 4, infinity), 0);
  product(with_entry(ordinary, 3, 4, not_a_number), ordinary, 0);
  product(Square::filled(n, 1e-200), Square::filled(n, 1e-200), 0);
  product(Square::filled(n, 1e-160), Square::filled(n, 1e-160), 0);
  product(Square::filled(n, 0), ordinary, 0);
  with_flags([&](Square& c) {
    dsyrk_("L", "N", &n, &n, &one, huge_corner.data(), &ld, &one, c.data(), &ld);
  });
  with_flags([&](Square& b) {
    Square singular = with_entry(Square::definite(n, 1), n - 1, n - 1, 0);
    dtrsm_("L", "L", "N", "N", &n, &n, &one, singular.data(), &ld, b.data(), &ld);
  });
}

void non_finite_factorization() {
  for (const double value : {not_a_number, infinity}) {
    for (const int i : {0, n / 2, n - 1}) {
      lu(with_entry(Square::random(n, 1), i, i, value));
      cholesky("L", with_entry(Square::definite(n, 1), i, i, value));
    }
  }
}

void unreferenced_triangle() {
  cholesky("L", with_entry(Square::definite(n, 1), 0, 1, not_a_number));
  cholesky("U", with_entry(Square::definite(n, 1), n - 1, n - 2, not_a_number));
}

void singular() {
  Square equal_rows = Square::random(n, 1);
  Square zero_column = equal_rows;
  for (int i = 0; i < n; ++i) {
    equal_rows(30, i) = equal_rows(4, i);
    zero_column(i, 17) = 0;
  }
  lu(zero_column);
  lu(equal_rows);
  lu(Square::filled(n, 1));
}

void indefinite() {
  for (const int minor : {1, 30, n}) {
    for (const char* triangle : {"L", "U"}) {
      cholesky(triangle, with_entry(Square::definite(n, 1), minor - 1, minor - 1, -1));
    }
  }
}

void zero_on_the_diagonal() {
  Square a = with_entry(Square::definite(n, 1), 29, 29, 0);
  Square b = Square::random(n, 2);
  const std::vector<int> pivots(n, n);
  std::vector<double> work(n);
  int info = -99;
  dtrtrs_("U", "N", "N", &n, &n, a.data(), &ld, b.data(), &ld, &info);
  print(info, b.values);
  dgetri_(&n, a.data(), &ld, pivots.data(), work.data(), &n, &info);
  print(info, a.values);
  dpotri_("L", &n, a.data(), &ld, &info);
  print(info, a.values);
}

void factors_for_the_host() {
  Square a = Square::random(n, 1);
  std::vector<int> pivots(n);
  std::vector<int> integer_work(n);
  std::vector<double> work(std::size_t{4} * n);
  std::vector<double> condition(1);
  int info = -99;
  dgetrf_(&n, &n, a.data(), &ld, pivots.data(), &info);
  dgecon_("1", &n, a.data(), &ld, &one, condition.data(), work.data(), integer_work.data(), &info,
          1);
  print(info, a.values, pivots, condition);
}

void work_space() {
  for (const int size : {-1, n - 1}) {
    Square a = Square::definite(n, 1);
    const std::vector<int> pivots(n, n);
    std::vector<double> work(n);
    int info = -99;
    dgetri_(&n, a.data(), &ld, pivots.data(), work.data(), &size, &info);
    print(info, a.values, work);
  }
  // NumPy's query has no matrices yet, and no cutoff.
  const int asking = -1;
  std::vector<double> work(1);
  std::vector<int> integer_work(1);
  int info = -99;
  dgelsd_(&n, &n, &n, nullptr, &ld, nullptr, &ld, nullptr, nullptr, nullptr, work.data(), &asking,
          integer_work.data(), &info);
  print(info, work, integer_work);
}

void spelled_flags() {
  gemm({.trans_a = "n", .trans_b = "Transpose"});
  gemm({.trans_a = "conjugate", .trans_b = "No transpose"});
  cholesky("lower", Square::definite(n, 1));
}

/// One column is more than 2³¹ bytes, and the matrix more than 2³¹ elements.
void huge_stride() {
  constexpr int order = 10;
  constexpr int stride = (1 << 28) + 1;
  void* mapping = mmap(nullptr, sizeof(double) * stride * order, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  auto* sparse = static_cast<double*>(mapping);
  Square a = Square::definite(order, 1);
  const auto at = [&](int i, int j) -> double& { return sparse[i + std::ptrdiff_t{stride} * j]; };
  const auto on_sparse_copy = [&](auto call) {
    Square result = a;
    a.for_each([&](int i, int j) { at(i, j) = a(i, j); });
    int info = 0;
    call(&info);
    a.for_each([&](int i, int j) { result(i, j) = at(i, j); });
    print(info, result.values);
  };
  std::vector<int> pivots(order);
  on_sparse_copy([&](int* /*info*/) {
    dgemm_("N", "N", &order, &order, &order, &one, a.data(), &a.ld, a.data(), &a.ld, &one, sparse,
           &stride);
  });
  on_sparse_copy([&](int* info) { dgetrf_(&order, &order, sparse, &stride, pivots.data(), info); });
  on_sparse_copy([&](int* info) { dpotrf_("U", &order, sparse, &stride, info); });
}

}  // namespace

// The libraries' own would print, or stop the program.
void xerbla_(const char* /*routine*/, const int* /*argument*/, std::size_t /*length*/) {}

int main(int /*argc*/, char** argv) {
  const std::map<std::string, void (*)()> groups{
      {"beta_zero", beta_zero},
      {"nothing_to_multiply", nothing_to_multiply},
      {"non_finite_product", non_finite_product},
      {"flags", flags},
      {"non_finite_factorization", non_finite_factorization},
      {"unreferenced_triangle", unreferenced_triangle},
      {"singular", singular},
      {"indefinite", indefinite},
      {"zero_on_the_diagonal", zero_on_the_diagonal},
      {"factors_for_the_host", factors_for_the_host},
      {"work_space", work_space},
      {"spelled_flags", spelled_flags},
      {"huge_stride", huge_stride}};
  groups.at(argv[1])();
  gemm({});
}
