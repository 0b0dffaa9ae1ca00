#pragma once

#include "host/kernels.hpp"

#include <array>

namespace breakeven::host {

/// Runs any call on the CPU, building the routines that no library has from those that one does.
class Executor {
 public:
  /// Each step goes to `preferred` if that supports it, else to `fallback`, which may be null.
  Executor(const Kernels* preferred, const Kernels* fallback, int threads)
      : kernels_{preferred, fallback}, threads_(threads) {}

  [[nodiscard]] bool supports(const Call& call) const;

  /// Returns LAPACK's `info`. Throws Error, before writing anything, if it is not supported.
  Index run(const Call& call) const;

  /// Runs the two stages of a solver in place, even if a library has the whole routine.
  Index factor_and_solve(const Call& call) const;

  [[nodiscard]] SchurRoutines schur_routines(ScalarType scalar) const;

  [[nodiscard]] int threads() const { return threads_; }

 private:
  [[nodiscard]] const Kernels* kernels_for(const Call& call) const;
  [[nodiscard]] const Kernels* whole_on(const Call& call) const;
  Index solve_preserving(const Call& call) const;

  std::array<const Kernels*, 2> kernels_;
  int threads_;
};

}  // namespace breakeven::host
