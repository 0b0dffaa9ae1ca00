// Checks Armadillo's products and decompositions with a product that calls no BLAS.
#include <armadillo>

namespace {

bool is_product(const arma::mat& result, const arma::mat& a, const arma::mat& b) {
  arma::mat difference = result;
  for (arma::uword i = 0; i < a.n_rows; ++i) {
    for (arma::uword j = 0; j < b.n_cols; ++j) {
      for (arma::uword k = 0; k < a.n_cols; ++k) {
        difference(i, j) -= a(i, k) * b(k, j);
      }
    }
  }
  return arma::abs(difference).max() < 1e-9;
}

}  // namespace

int main() {
  constexpr int n = 70;
  const arma::mat a(n, n, arma::fill::randn);
  const arma::mat b(n, 9, arma::fill::randn);
  const arma::mat gram = a.t() * a;
  const arma::mat upper = arma::chol(gram);
  arma::mat q;
  arma::mat r;
  arma::mat vectors;
  arma::vec values;
  arma::mat u;
  arma::mat v;
  arma::vec s;
  const bool is_right = is_product(a * b, a, b) && is_product(gram, a.t(), a) &&
                        is_product(b, a, arma::solve(a, b)) && is_product(gram, upper.t(), upper) &&
                        arma::qr(q, r, a) && is_product(a, q, r) &&
                        arma::eig_sym(values, vectors, gram) &&
                        is_product(vectors.each_row() % values.t(), gram, vectors) &&
                        arma::svd(u, s, v, a) && is_product(u.each_row() % s.t(), a, v);
  return is_right ? 0 : 1;
}
