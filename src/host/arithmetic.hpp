#pragma once

#include "host/executor.hpp"
#include "host/matrix.hpp"

#include <deque>
#include <vector>

namespace breakeven::host {

/// A side's memory and kernels, in one scalar type, for steps that are written once for both sides.
/// Its matrices are contiguous, and last as long as it does.
class Arithmetic {
 public:
  using Numbers = std::vector<std::complex<double>>;

  [[nodiscard]] virtual ScalarType scalar() const = 0;
  [[nodiscard]] virtual Storage matrix(Index rows, Index cols) = 0;
  [[nodiscard]] virtual Storage column_of(const Numbers& numbers) = 0;
  /// Room for `count` squares side by side, the first of which is the identity.
  [[nodiscard]] virtual Storage identity_and_more(Index order, Index count) = 0;
  [[nodiscard]] virtual Pivots pivots(Index count) = 0;
  /// to = op(from), where `to` is rows x cols.
  virtual void copy(Storage from, Storage to, Index rows, Index cols, Transpose op) = 0;
  virtual void run(Call call) = 0;
  [[nodiscard]] virtual Numbers read(Storage column, Index count) = 0;

 protected:
  ~Arithmetic() = default;
};

class HostArithmetic final : public Arithmetic {
 public:
  HostArithmetic(const Executor& executor, ScalarType scalar)
      : executor_(executor), scalar_(scalar) {}

  [[nodiscard]] ScalarType scalar() const override { return scalar_; }
  Storage matrix(Index rows, Index cols) override;
  Storage column_of(const Numbers& numbers) override;
  Storage identity_and_more(Index order, Index count) override;
  Pivots pivots(Index count) override { return {pivots_.emplace_back(count).data()}; }
  void copy(Storage from, Storage to, Index rows, Index cols, Transpose op) override;
  void run(Call call) override;
  Numbers read(Storage column, Index count) override;

 private:
  const Executor& executor_;
  ScalarType scalar_;
  std::vector<Matrix> memory_;
  std::deque<std::vector<Index>> pivots_;
};

}  // namespace breakeven::host
