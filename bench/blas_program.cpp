// A program that knows only the Fortran BLAS. It prints a line for each routine: its name and its
// median time in seconds. Usage: bench_blas_program N RUNS, where N = 8 times a loop of small
// calls.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <iostream>
#include <vector>

extern "C" {
void dgemm_(const char*, const char*, const int*, const int*, const int*, const double*,
            const double*, const int*, const double*, const int*, const double*, double*,
            const int*);
void dgemv_(const char*, const int*, const int*, const double*, const double*, const int*,
            const double*, const int*, const double*, double*, const int*);
void dsyrk_(const char*, const char*, const int*, const int*, const double*, const double*,
            const int*, const double*, double*, const int*);
void dtrsm_(const char*, const char*, const char*, const char*, const int*, const int*,
            const double*, const double*, const int*, double*, const int*);
}

namespace {

using Matrix = std::vector<double>;

constexpr double one = 1;
constexpr double zero = 0;

Matrix random_matrix(std::size_t n, std::uint64_t state) {
  Matrix matrix(n * n);
  for (double& element : matrix) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    element = static_cast<double>(static_cast<std::int64_t>(state)) * 0x1p-63;
  }
  return matrix;
}

/// `error` gives the distance of one element of the lower triangle from its right value.
void measure(const char* name, std::size_t n, int runs, int calls,
             const std::function<void()>& reset, const std::function<void()>& call,
             const std::function<double(std::size_t, std::size_t)>& error) {
  std::vector<double> seconds;
  for (int run = 0; run <= runs; ++run) {
    reset();
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < calls; ++i) {
      call();
    }
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    seconds.push_back(time.count() / calls);
    for (std::size_t sample = 1; sample <= 64; ++sample) {
      const auto [col, row] = std::minmax({sample * 7919 % n, sample * 104729 % n});
      if (!(std::abs(error(row, col)) < 1e-9)) {
        std::cerr << name << " gave a wrong result\n";
        std::exit(1);
      }
    }
  }
  std::sort(seconds.begin() + 1, seconds.end());  // The first is the warm-up.
  std::cout << name << ' ' << seconds[1 + runs / 2] << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  const int n = argc == 3 ? static_cast<int>(std::strtol(argv[1], nullptr, 10)) : 0;
  const int runs = argc == 3 ? static_cast<int>(std::strtol(argv[2], nullptr, 10)) : 0;
  if (n < 1 || runs < 1) {
    std::cerr << "usage: bench_blas_program N RUNS\n";
    return 2;
  }
  const auto size = static_cast<std::size_t>(n);
  Matrix a = random_matrix(size, 1);
  const Matrix b = random_matrix(size, 2);
  Matrix c = b;
  for (std::size_t i = 0; i < size; ++i) {
    a[i + i * size] += 2 * std::sqrt(n);
  }
  // Row `row` of a, up to `count`, times elements of `other` that are `stride` apart.
  const auto dot = [&](std::size_t row, std::size_t count, const double* other,
                       std::size_t stride) {
    double sum = 0;
    for (std::size_t i = 0; i < count; ++i) {
      sum += a[row + i * size] * other[i * stride];
    }
    return sum;
  };
  const auto reset = [&] { c = b; };
  const bool is_small = n <= 8;

  measure(
      "dgemm", size, runs, is_small ? 1000000 : 1, reset,
      [&] { dgemm_("N", "N", &n, &n, &n, &one, a.data(), &n, b.data(), &n, &zero, c.data(), &n); },
      [&](std::size_t i, std::size_t j) {
        return c[i + j * size] - dot(i, size, &b[j * size], 1);
      });
  if (is_small) {
    constexpr int step = 1;
    measure(
        "dgemv", size, runs, 1000000, reset,
        [&] { dgemv_("N", &n, &n, &one, a.data(), &n, b.data(), &step, &zero, c.data(), &step); },
        [&](std::size_t i, std::size_t /*j*/) { return c[i] - dot(i, size, b.data(), 1); });
    return 0;
  }
  measure(
      "dsyrk", size, runs, 1, reset,
      [&] { dsyrk_("L", "N", &n, &n, &one, a.data(), &n, &zero, c.data(), &n); },
      [&](std::size_t i, std::size_t j) { return c[i + j * size] - dot(i, size, &a[j], size); });
  measure(
      "dtrsm", size, runs, 1, reset,
      [&] { dtrsm_("L", "L", "N", "N", &n, &n, &one, a.data(), &n, c.data(), &n); },
      [&](std::size_t i, std::size_t j) {
        return b[i + j * size] - dot(i, i + 1, &c[j * size], 1);
      });
  return 0;
}
