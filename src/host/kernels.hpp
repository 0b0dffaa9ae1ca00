#pragma once

#include "routines/call.hpp"

namespace breakeven::host {

/// The routines of LAPACK for Schur forms, which no Call stands for.
struct SchurRoutines {
  void* gees = nullptr;
  void* trsyl = nullptr;

  explicit operator bool() const { return gees != nullptr && trsyl != nullptr; }
};

/// Code that runs calls on the CPU: a BLAS/LAPACK library, or Eigen. Thread-safe.
class Kernels {
 public:
  virtual ~Kernels() = default;

  /// Whether it has this routine, and its integers can hold these sizes.
  [[nodiscard]] virtual bool supports(const Call& call) const = 0;

  /// Whether it may get this call wrong, so that it should run it only if nothing else can.
  [[nodiscard]] virtual bool is_doubtful(const Call& /*call*/) const { return false; }

  /// The same code on one thread, for a caller that has threads of its own. Null if there is none.
  [[nodiscard]] virtual const Kernels* serial() const { return nullptr; }

  [[nodiscard]] virtual SchurRoutines schur_routines(ScalarType /*scalar*/) const { return {}; }

  /// Runs a call that it supports, and returns LAPACK's `info` (0 for BLAS).
  virtual Index run(const Call& call) const = 0;
};

}  // namespace breakeven::host
