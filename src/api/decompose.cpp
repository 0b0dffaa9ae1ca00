#include "api/decompose.hpp"

#include "api/context_access.hpp"
#include "basics/formatted.hpp"
#include "host/decompose.hpp"
#include "host/schur.hpp"

namespace breakeven::api {

Decision decompose(Context& ctx, std::string_view name, Call call, const engine::Request& request,
                   const InputNames& inputs) {
  call.inputs = Inputs::kept;
  engine::Outcome result = detail::ContextAccess::router(ctx).run(call, request);
  if (result.info <= host::non_finite_a && result.info >= host::non_finite_c) {
    throw NonFiniteInput(formatted("{}: {} holds a NaN or an infinity", name,
                                   inputs.at(host::non_finite_a - result.info)));
  }
  if (result.info == host::no_principal_value) {
    throw NoPrincipalValue(
        formatted("{}: a has no principal value: it is singular, or nearly so{}", name,
                  is_complex(call.scalar)
                      ? ""
                      : ", or it has a negative eigenvalue, for which it needs a complex type"));
  }
  if (result.info == host::singular_equation) {
    throw SingularEquation(
        formatted("{}: the equation is singular: two eigenvalues add up to zero", name));
  }
  if (result.info > 0 && uses(call, Method::qr_solve)) {
    throw RankDeficient(
        formatted("{}: a is rank-deficient: the {} at index {} is a combination of those before "
                  "it; `minimum_norm` fits such a matrix",
                  name, call.m < call.n ? "row" : "column", result.info - 1),
        result.info - 1);
  }
  if (const Index index = result.info - call.n - 1;
      index >= 0 && has(call, Trait::eigenvalues) && accesses(call).b.read) {
    throw NotPositiveDefinite(
        formatted("{}: b is not positive definite: it fails at index {}", name, index), index);
  }
  if (result.info > 0 && !has(call, Trait::indefinite)) {
    throw NoConvergence(
        formatted("{}: the iteration did not converge (LAPACK's info is {})", name, result.info));
  }
  return decision_or_throw(name, call, std::move(result));
}

void check_value_count(std::string_view name, const Operand& a, const Operand& values) {
  if (const Index count = std::min(a.rows, a.cols); values.rows != count) {
    throw InvalidArgument(formatted("{}: a is {} and has {} values, but there is room for {}", name,
                                    shape(a), count, values.rows));
  }
}

}  // namespace breakeven::api
