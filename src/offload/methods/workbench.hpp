#pragma once

#include "host/executor.hpp"
#include "host/matrix.hpp"
#include "offload/attempt.hpp"

#include <functional>
#include <vector>

namespace breakeven::offload {

/// A matrix in device memory, or a block of one.
struct DeviceMatrix {
  Storage storage{};
  Index rows = 0;
  Index cols = 0;
  ScalarType scalar = ScalarType::d;

  [[nodiscard]] DeviceMatrix block(Range row_range, Range col_range) const {
    return {storage.at(row_range.begin, col_range.begin, scalar), row_range.size(),
            col_range.size(), scalar};
  }

  [[nodiscard]] DeviceMatrix corner(Index height, Index width) const {
    return {storage, height, width, scalar};
  }

  /// Seen with a leading dimension one larger, the diagonal is a row.
  [[nodiscard]] DeviceMatrix diagonal() const {
    return {{storage.data, storage.ld + 1}, 1, std::min(rows, cols), scalar};
  }

  /// The one just above or below that, of a square matrix.
  [[nodiscard]] DeviceMatrix off_diagonal(Triangle side) const {
    const Range first{0, rows - 1};
    const Range last{1, rows};
    return (side == Triangle::upper ? block(first, last) : block(last, first)).diagonal();
  }
};

/// The elements of a small matrix of any type, column after column.
using Numbers = std::vector<std::complex<double>>;

/// Device memory, transfers and kernels for a computation that is written step by step. It owns the
/// host memory of its transfers, so it must outlive the attempt.
///
/// Uploads do not wait for kernels: they may go only to a matrix that no kernel has used.
class Workbench {
 public:
  Workbench(ScalarType scalar, const host::Executor& host, int threads)
      : scalar_(scalar), host_(host), threads_(threads) {}

  void begin(Attempt& attempt);

  [[nodiscard]] ScalarType scalar() const { return scalar_; }
  /// For a small step that the device has no kernel for.
  [[nodiscard]] const host::Executor& host() const { return host_; }
  [[nodiscard]] int threads() const { return threads_; }
  [[nodiscard]] Method method() const { return attempt_->method(); }
  [[nodiscard]] const Tiling& tiling() const { return attempt_->tiling(); }
  void fall_back_to(Method method) { attempt_->fall_back_to(method); }

  DeviceMatrix matrix(Index rows, Index cols);
  DeviceMatrix reals(Index count);
  DeviceMatrix zeros(Index rows, Index cols);
  DeviceMatrix identity(Index rows, Index cols);
  Pivots pivots(Index count);
  /// In host memory.
  Storage scratch(Index rows, Index cols, ScalarType scalar);

  /// Uploads an input, and returns its largest magnitude. Throws Unusual if it is not finite.
  double load(Storage from, const DeviceMatrix& to, Part part = Part::full);
  void write(const Numbers& from, const DeviceMatrix& to);

  /// to = op(from).
  void copy(const DeviceMatrix& from, const DeviceMatrix& to, Transpose op = Transpose::none);
  /// to = weight (from + op(from)).
  void add_mirror(const DeviceMatrix& from, const DeviceMatrix& to, Transpose op, double weight);
  /// Row i becomes what was row order[i].
  void permute_rows(const DeviceMatrix& matrix, const std::vector<Index>& order);
  /// Launches a kernel in the workbench's scalar type. It may throw Unusual for an earlier one that
  /// has failed, if succeeded() has not been asked for a long time.
  void launch(Call kernel);

  /// Whether the kernels since the last such question left their `info` zero. Waits for them, as
  /// do the functions after it.
  bool succeeded();
  /// `matrix` must be whole columns.
  bool is_finite(const DeviceMatrix& matrix);
  /// Throws Unusual unless both hold.
  void require_success(const DeviceMatrix& result);
  /// Of whole columns that are finite.
  double largest_magnitude(const DeviceMatrix& matrix);
  Storage fetch(const DeviceMatrix& from, Part part = Part::full);
  Numbers read(const DeviceMatrix& from);
  std::vector<Index> read(Pivots from, Index count);

  /// A place for a result, named early so that its pages are ready when the result is.
  struct Outlet {
    Storage destination;
    Storage landing;
    transfer::JobPtr pages;
  };

  /// With `holds_input`, the result lands in scratch memory, so that until commit() the host can
  /// still start afresh. A twin takes it directly.
  Outlet outlet(Storage destination, Index rows, Index cols, bool holds_input);
  void deliver(const DeviceMatrix& result, const Outlet& outlet, Part part = Part::full);
  void deliver_vector(const DeviceMatrix& result, Storage destination);
  void deliver_count(Index count, Index* destination);
  void deliver_pivots(std::vector<Index> pivots, Pivots destination);
  /// For a result that is on the host already. `write` follows those of deliver(), and may be
  /// repeated.
  void on_commit(std::function<void()> write) { last_writes_.push_back(std::move(write)); }

  /// Waits until every result has reached the host.
  void finish_deliveries();
  /// Moves them to the caller's memory. It needs no device, and may be repeated.
  void commit() const;

 private:
  struct Move {
    Storage from;
    Storage to;
    host::CopyShape shape;
  };

  transfer::JobPtr download(const DeviceMatrix& from, Storage to, Part part);

  ScalarType scalar_;
  host::Executor host_;
  int threads_;
  Attempt* attempt_ = nullptr;
  DeviceMatrix statuses_;
  Range unchecked_statuses_;
  std::vector<host::Matrix> scratch_;
  std::vector<transfer::JobPtr> pending_;
  std::vector<Move> moves_;
  std::vector<std::function<void()>> last_writes_;
};

}  // namespace breakeven::offload
