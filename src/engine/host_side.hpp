#pragma once

#include "host/blas.hpp"
#include "host/eigen_provider.hpp"
#include "host/executor.hpp"

#include <breakeven/decision.hpp>

#include <memory>

namespace breakeven::engine {

/// The CPU side of a Router: one BLAS, and for the C++ API Eigen as well.
struct HostSide {
  std::shared_ptr<const host::Blas> blas;
  std::shared_ptr<const host::EigenProvider> eigen;  ///< May be null.
  int threads = 1;

  /// Prefers `provider`, and turns to the other for what that lacks.
  [[nodiscard]] host::Executor preferring(Provider provider) const {
    if (provider == Provider::eigen) {
      return {eigen.get(), blas.get(), threads};
    }
    return {blas.get(), eigen.get(), threads};
  }

  [[nodiscard]] host::Executor only(Provider provider) const {
    if (provider == Provider::eigen) {
      return {eigen.get(), nullptr, threads};
    }
    return {blas.get(), nullptr, threads};
  }
};

}  // namespace breakeven::engine
