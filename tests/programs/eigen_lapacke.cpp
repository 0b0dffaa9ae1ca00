// Eigen's decompositions, through LAPACKE. Lazy products, which call no BLAS, check the results.
#define EIGEN_USE_BLAS
#define EIGEN_USE_LAPACKE
#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <Eigen/LU>

int main() {
  using Eigen::MatrixXd;
  constexpr int n = 70;
  const MatrixXd a = MatrixXd::Random(n, n);
  const MatrixXd b = MatrixXd::Random(n, 9);
  const MatrixXd definite = a + a.transpose() + n * MatrixXd::Identity(n, n);

  const MatrixXd by_lu = a.partialPivLu().solve(b);
  const MatrixXd by_cholesky = definite.llt().solve(b);
  const Eigen::SelfAdjointEigenSolver<MatrixXd> spectrum(definite);
  const MatrixXd scaled = spectrum.eigenvectors() * spectrum.eigenvalues().asDiagonal();
  const bool is_right = b.isApprox(a.lazyProduct(by_lu), 1e-9) &&
                        b.isApprox(definite.lazyProduct(by_cholesky)) &&
                        scaled.isApprox(definite.lazyProduct(spectrum.eigenvectors()));
  return is_right ? 0 : 1;
}
