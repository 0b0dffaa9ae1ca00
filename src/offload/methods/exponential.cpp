#include "host/exponential.hpp"

#include "offload/methods/methods.hpp"
#include "offload/methods/steps.hpp"
#include "offload/methods/verification.hpp"

namespace breakeven::offload {
namespace {

class DeviceArithmetic final : public host::Arithmetic {
 public:
  explicit DeviceArithmetic(Workbench& bench) : bench_(bench) {}

  Storage matrix(Index rows, Index cols) override { return bench_.matrix(rows, cols).storage; }

  Storage column_of(const Numbers& numbers) override {
    const DeviceMatrix column = bench_.matrix(std::ssize(numbers), 1);
    bench_.write(numbers, column);
    return column.storage;
  }

  Storage identity_and_more(Index order, Index count) override {
    return bench_.identity(order, count * order).storage;
  }

  Pivots pivots(Index count) override { return bench_.pivots(count); }

  void run(Call call) override { bench_.launch(call); }

  Numbers read(Storage column, Index count) override {
    return bench_.read({column, count, 1, bench_.scalar()});
  }

 private:
  Workbench& bench_;
};

/// exp(scale a) times some vectors, by Taylor's series, which shares nothing with the approximant.
DeviceMatrix series_on(Workbench& bench, const DeviceMatrix& a, double scale,
                       const DeviceMatrix& vectors) {
  // The next is under a rounding in FP64, up to a norm of 3.
  constexpr int last_power = 28;
  DeviceMatrix sum = copy_of(bench, vectors);
  DeviceMatrix next = bench.matrix(vectors.rows, vectors.cols);
  for (int power = last_power; power > 0; --power) {
    bench.copy(vectors, next);
    multiply_into(bench, {a}, {sum}, next, 1, scale / power);
    std::swap(sum, next);
  }
  return sum;
}

}  // namespace

void compute_exponential(Workbench& bench, const Call& call) {
  const auto outlet = bench.outlet(call.c, call.n, call.n, false);
  const DeviceMatrix a = bench.matrix(call.n, call.n);
  require_moderate(bench.load(call.a, a), call.scalar);
  DeviceArithmetic side(bench);
  host::Exponential exponential(side, a.storage, call.n, call.scalar);
  if (exponential.is_overscaled()) {
    throw Unusual{Redo::graded};
  }
  const Probes probes(bench, call.n);
  const DeviceMatrix image = series_on(bench, a, exponential.scale(), probes.vectors);
  DeviceMatrix result{exponential.approximate(), call.n, call.n, call.scalar};
  require_same_image(bench, result, probes, image);
  result.storage = exponential.square_up(result.storage);
  bench.require_success(result);
  bench.deliver(result, outlet);
}

}  // namespace breakeven::offload
