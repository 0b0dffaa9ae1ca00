// A program in Fortran's manner, which knows only the BLAS: Lanczos's steps on a 0.8 GB
// Hamiltonian, for the moments of its density of states.
#include "stopwatch.hpp"

#include <cmath>
#include <numeric>
#include <vector>

extern "C" void dsymv_(const char* triangle, const int* n, const double* alpha, const double* a,
                       const int* lda, const double* x, const int* incx, const double* beta,
                       double* y, const int* incy);

int main() {
  JobStopwatch stopwatch;
  stopwatch.pause();

  constexpr int n = 10000;
  constexpr int increment = 1;
  constexpr double one = 1;
  std::vector<double> hamiltonian(std::size_t{n} * n);
  for (int j = 0; j < n; ++j) {
    for (int i = j; i < n; ++i) {
      hamiltonian[std::size_t{n} * j + i] = i == j ? std::cos(i) : 1.0 / (i - j) / (i - j);
    }
  }
  std::vector<double> current(n, 1 / std::sqrt(n));
  std::vector<double> other(n);
  double coupling = 0;
  double early_moments = 0;
  for (int step = 0; step < 500; ++step) {
    const double beta = -coupling;
    dsymv_("L", &n, &one, hamiltonian.data(), &n, current.data(), &increment, &beta, other.data(),
           &increment);
    const double energy = std::inner_product(other.begin(), other.end(), current.begin(), 0.0);
    for (int i = 0; i < n; ++i) {
      other[i] -= energy * current[i];
    }
    coupling = std::sqrt(std::inner_product(other.begin(), other.end(), other.begin(), 0.0));
    for (double& value : other) {
      value /= coupling;
    }
    current.swap(other);
    // Later coefficients depend on rounding.
    early_moments += step < 30 ? energy + coupling : 0;
  }
  stopwatch.finish(early_moments);
  return 0;
}
