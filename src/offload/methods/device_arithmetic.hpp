#pragma once

#include "host/arithmetic.hpp"
#include "offload/methods/workbench.hpp"
#include "routines/routines.hpp"

namespace breakeven::offload {

class DeviceArithmetic final : public host::Arithmetic {
 public:
  explicit DeviceArithmetic(Workbench& bench) : bench_(bench) {}

  [[nodiscard]] ScalarType scalar() const override { return bench_.scalar(); }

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

  void copy(Storage from, Storage to, Index rows, Index cols, Transpose op) override {
    bench_.copy({from}, {to, rows, cols, scalar()}, op);
  }

  void run(Call call) override {
    // An LU may take any row as the pivot among NaNs, and report no failure.
    if (has(call, Trait::factors) && !bench_.is_finite({call.a, call.m, call.n, scalar()})) {
      throw Unusual{Redo::non_finite_result};
    }
    bench_.launch(call);
  }

  Numbers read(Storage column, Index count) override {
    return bench_.read({column, count, 1, scalar()});
  }

 private:
  Workbench& bench_;
};

}  // namespace breakeven::offload
