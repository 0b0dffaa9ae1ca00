#include "offload/methods/methods.hpp"
#include "routines/methods.hpp"

#include <stdexcept>

namespace breakeven::offload {

std::unique_ptr<Run> run_of_method(const Call& call, const host::Executor& host, int threads) {
  const auto on_bench = [&](Steps steps) { return decomposition_run(call, steps, host, threads); };
  // clang-format off
  switch (method_of(call)) {
    case Method::tiled:
    case Method::batched: return tiled_run(call);
    case Method::direct: return direct_run(call, threads);
    case Method::whole:
    case Method::look_ahead:
    case Method::lu:
    case Method::lu_inverse:
    case Method::lower:
    case Method::upper:
    case Method::substitution: return solver_run(call, threads);
    case Method::triangular_inverse: return on_bench(compute_triangular_inverse);
    case Method::reflectors: return on_bench(compute_reflectors);
    case Method::form_q: return on_bench(compute_q);
    case Method::apply_q: return on_bench(compute_product_with_q);
    case Method::explicit_qr: return on_bench(compute_qr);
    case Method::qr_solve: return on_bench(compute_least_squares);
    case Method::divide_and_conquer: return on_bench(compute_eigenvalues);
    case Method::polar:
    case Method::gesvd:
      return on_bench(has(call, Trait::least_squares) ? compute_minimum_norm : compute_svd);
    case Method::pade: return on_bench(compute_exponential);
    case Method::standard_form: return on_bench(compute_standard_form);
    case Method::bunch_kaufman:
    case Method::bunch_kaufman_hermitian: return on_bench(compute_indefinite_factors);
    case Method::ldl: return on_bench(compute_with_indefinite_factors);
    case Method::mirrored_lu: return on_bench(compute_mirrored_solution);
    case Method::hessenberg: return on_bench(compute_general_eigenvalues);
    case Method::block_reflectors: return on_bench(compute_block_reflectors);
    case Method::two_pass_qr:
      return on_bench(has(call, Trait::explicit_factors) ? compute_qr : compute_reflectors);
    case Method::linpack_qr: return on_bench(compute_linpack_qr);
    case Method::newton: return on_bench(compute_by_newton);
    case Method::doubling: return on_bench(compute_by_doubling);
    case Method::differences: return on_bench(compute_distances);
    case Method::emulated:
      return spec_of(call).is_lapack() ? solver_run(call, threads) : tiled_run(call);
    case Method::any: break;
  }
  // clang-format on
  throw std::logic_error("a routine lists no method");
}

}  // namespace breakeven::offload
