#include "offload/methods/methods.hpp"

namespace breakeven::offload {
namespace {

class DecompositionRun final : public Run {
 public:
  DecompositionRun(const Call& call, Steps steps, const host::Executor& host, int threads)
      : call_(call), steps_(steps), bench_(call.scalar, host, threads) {}

  void on_device(Attempt& attempt) override {
    bench_.begin(attempt);
    steps_(bench_, call_);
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
  Steps steps_;
  Workbench bench_;
  bool has_results_ = false;
};

}  // namespace

std::unique_ptr<Run> decomposition_run(const Call& call, Steps steps, const host::Executor& host,
                                       int threads) {
  return std::make_unique<DecompositionRun>(call, steps, host, threads);
}

}  // namespace breakeven::offload
