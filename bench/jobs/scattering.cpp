// A program in Fortran's manner, which knows only LAPACK: a boundary integral equation, solved at
// several frequencies for many incident waves.
#include "stopwatch.hpp"

#include <cmath>
#include <complex>
#include <numbers>
#include <vector>

using Complex = std::complex<double>;

extern "C" {
void zgetrf_(const int* m, const int* n, Complex* a, const int* lda, int* pivots, int* info);
void zgetrs_(const char* transpose, const int* n, const int* columns, const Complex* a,
             const int* lda, const int* pivots, Complex* b, const int* ldb, int* info);
}

int main() {
  JobStopwatch stopwatch;
  stopwatch.pause();

  constexpr int n = 3400;
  constexpr int waves = 360;
  constexpr double step = 2 * std::numbers::pi / n;
  std::vector<Complex> a(std::size_t{n} * n);
  std::vector<Complex> b(std::size_t{n} * waves);
  std::vector<Complex> green(n);
  std::vector<int> pivots(n);
  double power = 0;
  for (int frequency = 10; frequency < 22; ++frequency) {
    green[0] = 0.5;
    for (int i = 1; i < n; ++i) {
      const double distance = 2 * std::sin(i * step / 2);
      green[i] = std::polar(step / std::sqrt(frequency * distance), frequency * distance);
    }
    for (int j = 0; j < n; ++j) {
      for (int i = 0; i < n; ++i) {
        a[std::size_t{n} * j + i] = green[std::abs(i - j)];
      }
    }
    for (int j = 0; j < waves; ++j) {
      for (int i = 0; i < n; ++i) {
        b[std::size_t{n} * j + i] = std::polar(1.0, frequency * std::cos(i * step - j));
      }
    }
    int info = 0;
    zgetrf_(&n, &n, a.data(), &n, pivots.data(), &info);
    if (info != 0) {
      return 1;
    }
    zgetrs_("N", &n, &waves, a.data(), &n, pivots.data(), b.data(), &n, &info);
    for (const Complex density : b) {
      power += std::norm(density);
    }
  }
  stopwatch.finish(power);
  return 0;
}
