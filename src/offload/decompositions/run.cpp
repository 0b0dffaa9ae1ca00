#include "offload/decompositions/methods.hpp"
#include "offload/pipeline.hpp"
#include "routines/routines.hpp"

namespace breakeven::offload {
namespace {

using Method = void (*)(Workbench& bench, const Call& call);

constexpr std::optional<Method> method_for(Decomposition kind) {
  switch (kind) {
    case Decomposition::reflectors:
      return compute_reflectors;
    case Decomposition::form_q:
      return compute_q;
    case Decomposition::apply_q:
      return compute_product_with_q;
    case Decomposition::explicit_qr:
      return compute_qr;
    case Decomposition::least_squares:
      return compute_least_squares;
    case Decomposition::minimum_norm:
      return compute_minimum_norm;
    case Decomposition::eigen:
      return compute_eigenvalues;
    case Decomposition::svd:
      return compute_svd;
    case Decomposition::none:
      break;
  }
  return std::nullopt;
}

static_assert(std::ranges::all_of(descriptions::table, [](const Description& routine) {
  return method_for(routine.decomposition).has_value() ==
         (routine.pipeline == Pipeline::decomposition);
}));

class DecompositionRun final : public Run {
 public:
  DecompositionRun(const Call& call, int threads) : call_(call), bench_(call.scalar, threads) {}

  void on_device(Attempt& attempt) override {
    bench_.begin(attempt);
    method_for(describe(call_.routine).decomposition).value()(bench_, call_);
    bench_.finish_deliveries();
    has_results_ = true;
    bench_.commit();
  }

  [[nodiscard]] bool has_committed() const override { return has_results_; }

  Index finish_on_host(const host::Executor& /*host*/) override {
    bench_.commit();
    return 0;
  }

 private:
  Call call_;
  Workbench bench_;
  bool has_results_ = false;
};

}  // namespace

std::unique_ptr<Run> decomposition_run(const Call& call, int threads) {
  return std::make_unique<DecompositionRun>(call, threads);
}

}  // namespace breakeven::offload
