#pragma once

#include <breakeven/view.hpp>

#include <filesystem>

namespace breakeven::bench {

/// The drop-in's dgemv_, dgesv_ and dposv_, forced to the device, in a program whose own calls
/// still reach its BLAS. It changes the environment, so make it after any Context, and only once.
class DropIn {
 public:
  DropIn();
  DropIn(const DropIn&) = delete;
  DropIn& operator=(const DropIn&) = delete;
  ~DropIn();

  /// Overwrites `a` with its factors, and `b`, which is one column, with the solution.
  void solve(Index n, double* a, double* b, bool cholesky);

  /// y = a x, for a square a.
  void multiply(Index n, const double* a, const double* x, double* y);

  /// Throws unless the trace shows that the device produced every result so far.
  void require_device() const;

 private:
  void* library_;
  std::filesystem::path trace_;
  int calls_ = 0;
};

}  // namespace breakeven::bench
