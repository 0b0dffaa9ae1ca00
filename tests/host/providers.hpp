#pragma once

#include "host/blas.hpp"
#include "host/eigen_provider.hpp"
#include "system/module.hpp"
#include "tests/support/test_matrix.hpp"

#include <string>

namespace breakeven::testing {

inline const host::Blas& system_blas() {
  static const std::shared_ptr<const host::Blas> blas = host::Blas::system();
  return *blas;
}

/// Calls `check` with the system's BLAS, and with every build of Eigen that this CPU runs, on one
/// thread and on several.
template <class Check>
void for_each_provider(const Check& check) {
  for (const std::string_view build : host::instruction_sets()) {
    if (build != "generic" && !exists(system::module_path("eigen_" + std::string(build)))) {
      continue;  // A sanitized build has only the generic module.
    }
    for (const int threads : {1, 3}) {
      SCOPED_TRACE(::testing::Message() << "Eigen " << build << " on " << threads << " threads");
      const host::EigenProvider eigen(threads, {build});
      ASSERT_TRUE(eigen.supports({}));
      check(eigen);
    }
  }
  SCOPED_TRACE("the system's BLAS");
  check(system_blas());
}

template <Scalar T>
Storage storage_in(const TestMatrix<T>& matrix) {
  return storage_of(matrix.view().data(), matrix.view().ld());
}

inline constexpr std::array all_ops{Transpose::none, Transpose::transpose, Transpose::adjoint};

/// Each op is its own inverse.
inline Dense apply_op(Transpose op, const Dense& a) {
  return op == Transpose::none ? a : op == Transpose::transpose ? transposed(a) : adjoint(a);
}

}  // namespace breakeven::testing
