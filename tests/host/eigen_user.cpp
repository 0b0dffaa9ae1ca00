// A program that uses Eigen itself, and runs gemm, LU and Cholesky on the Eigen provider too.
// Usage: eigen_user EXPECTED_BUILD
#include "host/eigen_provider.hpp"
#include "host/executor.hpp"
#include "system/module.hpp"

#include <dlfcn.h>
#include <Eigen/Core>

#include <iostream>

int main(int argc, char** argv) {
  using namespace breakeven;
  using Eigen::MatrixXd;
  bool passed = argc == 2;
  const auto expect = [&](bool condition, const std::string& what) {
    std::cout << what << (condition ? ": right\n" : ": WRONG\n");
    passed = passed && condition;
  };

  constexpr Index n = 91;
  const MatrixXd b = MatrixXd::Random(n, n);
  const MatrixXd a = b * b.transpose() + MatrixXd::Identity(n, n);
  const host::EigenProvider eigen(2);
  const auto result_of = [&](Routine routine) {
    MatrixXd c = MatrixXd::Zero(n, n);
    host::Executor(&eigen, nullptr, 2)
        .run({.routine = routine,
              .m = n,
              .n = n,
              .k = n,
              .a = storage_of(a.data(), n),
              .b = storage_of(b.data(), n),
              .c = storage_of(c.data(), n)});
    return c;
  };
  expect(result_of(Routine::gemm).isApprox(MatrixXd(a * b)), "gemm");
  expect(b.isApprox(MatrixXd(a * result_of(Routine::solve_lu))), "LU");
  expect(b.isApprox(MatrixXd(a * result_of(Routine::solve_cholesky))), "Cholesky");

  for (const std::string build : {"generic", "avx2", "avx512"}) {
    const auto module = system::module_path("eigen_" + build);
    const bool loaded = dlopen(module.c_str(), RTLD_LAZY | RTLD_NOLOAD) != nullptr;
    expect(loaded == (build == argv[argc - 1]), build + (loaded ? " is loaded" : " is not loaded"));
  }
  return passed ? 0 : 1;
}
