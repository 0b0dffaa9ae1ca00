#include "offload/methods/reduced_svd.hpp"

#include "offload/methods/verification.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace breakeven::offload {
namespace {

void launch(Workbench& bench, Routine routine, const DeviceMatrix& square, const ReducedSvd& svd,
            WantedVectors vectors = {}) {
  bench.launch({.routine = routine,
                .m = square.rows,
                .n = square.cols,
                .a = square.storage,
                .b = svd.u.storage,
                .c = svd.vh.storage,
                .values = svd.device_values.storage,
                .vectors = vectors});
}

bool descends(const std::vector<double>& values) {
  return std::ranges::is_sorted(values, std::greater{}) && values.back() >= 0;
}

}  // namespace

ReducedSvd reduced_svd(Workbench& bench, const DeviceMatrix& tall, bool needs_vectors) {
  const Index n = tall.cols;
  // LAPACK often finds the small values of a graded matrix to many digits, far beyond what a
  // residual can confirm. The polar method does not.
  const bool graded = is_graded(bench, tall);
  ReducedSvd svd{{}, bench.matrix(n, n), bench.matrix(n, n), bench.reals(n), {}};
  DeviceMatrix square = tall;
  if (tall.rows > n) {
    svd.qr = factor_qr(bench, tall);
    if (graded) {
      require_long_columns(bench, *svd.qr);
    }
    square = upper_factor(bench, *svd.qr, n);
  }
  const Probes probes(bench, n);
  const DeviceMatrix image = product(bench, square, Transpose::none, probes.vectors);
  const Claim claim{svd.u, svd.values, svd.vh, Transpose::none};

  if (bench.method() == Method::polar && !graded) {
    // Its vectors cost little more than its values, and are needed to check them.
    launch(bench, Routine::gesdd, copy_of(bench, square), svd);
    if (bench.succeeded() && bench.is_finite(svd.device_values)) {
      svd.values = read_values(bench, svd.device_values);
      if (descends(svd.values) &&
          error_of(bench, claim, probes, image) <= rounding_error(bench.scalar(), n)) {
        return svd;
      }
    }
  }

  bench.fall_back_to(Method::gesvd);
  const double length = needs_vectors ? 0 : frobenius_norm(bench, square);
  launch(bench, Routine::gesvd, square, svd, needs_vectors ? WantedVectors{} : no_vectors);
  bench.require_success(svd.device_values);
  svd.values = read_values(bench, svd.device_values);
  if (!descends(svd.values)) {
    throw Unusual{Redo::inaccurate_result};
  }
  const double squares =
      std::inner_product(svd.values.begin(), svd.values.end(), svd.values.begin(), 0.0);
  require_plausible(needs_vectors ? error_of(bench, claim, probes, image)
                                  : std::abs(std::sqrt(squares) / length - 1),
                    bench.scalar(), n);
  return svd;
}

}  // namespace breakeven::offload
