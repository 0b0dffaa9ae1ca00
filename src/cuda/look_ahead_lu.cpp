#include "cuda/look_ahead_lu.hpp"

#include "cuda/lu_arguments.hpp"
#include "cuda/lu_solve.hpp"
#include "routines/routines.hpp"

#include <algorithm>

namespace breakeven::cuda {
namespace {

constexpr const char* factoring = "factoring";

/// Where kernels are launched.
struct Queue {
  cudaStream_t stream;
  cublasHandle_t blas;
};

}  // namespace

/// The launches of one call. Steps are numbered as their columns.
class LookAheadLu::Elimination {
 public:
  Elimination(const Call& call, int cluster, std::int32_t* info)
      : call_(call), cluster_(cluster), info_(info) {}

  /// The block that starts at this step; empty after the last.
  [[nodiscard]] Range block_at(Index first) const {
    // While so many are left the updates take longer than the pivots, and deeper ones are faster.
    constexpr Index many_steps = 8192;
    const Index size = pivot_count(call_) - first > many_steps ? 2 * most_steps : most_steps;
    return {first, std::min(first + size, pivot_count(call_))};
  }

  /// Its columns must have been taken through all earlier steps.
  void factor(const Queue& queue, Range block) const {
    if (block.size() > most_steps) {
      const Range left{block.begin, block.begin + most_steps / 2};
      const Range right{left.end, block.end};
      factor(queue, left);
      apply(queue, left, right);
      factor(queue, right);
      return interchange(queue, right, left);
    }
    for (Range panel{block.begin, block.begin}; panel.end < block.end;) {
      const int width =
          panel_width(number_of(call_.scalar), static_cast<int>(call_.m - panel.end), cluster_);
      panel = {panel.end, std::min(panel.end + width, block.end)};
      check(launch_panel(queue.stream, cluster_, columns(panel), static_cast<int>(call_.m),
                         steps(panel), info_),
            factoring);
      if (panel.size() < block.size()) {
        check(launch_follow(queue.stream, columns(block),
                            static_cast<int>(panel.begin - block.begin), steps(panel)),
              factoring);
        update(queue, panel, {panel.end, call_.m}, {panel.end, block.end});
      }
    }
  }

  /// Takes later columns through a block's steps.
  void apply(const Queue& queue, Range block, Range cols) const {
    interchange(queue, block, cols);
    for (Index first = block.begin; first < block.end && !cols.empty(); first += most_steps) {
      const Range part{first, std::min(first + most_steps, block.end)};
      check(launch_substitute(queue.stream, columns(part), columns(cols), steps(part), false),
            factoring);
      update(queue, part, {part.end, block.end}, cols);
    }
    update(queue, block, {block.end, call_.m}, cols);
  }

  void interchange(const Queue& queue, Range block, Range cols) const {
    interchange_rows(queue.stream, call_.scalar, at(0, cols.begin), cols.size(), call_.pivots,
                     block);
  }

 private:
  [[nodiscard]] Storage at(Index row, Index col) const {
    return call_.a.at(row, col, call_.scalar);
  }

  [[nodiscard]] Columns columns(Range cols) const {
    return columns_of(call_.scalar, at(0, cols.begin), cols.size());
  }

  [[nodiscard]] Steps steps(Range block) const { return steps_of(call_.pivots, block); }

  void update(const Queue& queue, Range block, Range rows, Range cols) const {
    if (rows.empty() || cols.empty()) {
      return;
    }
    // cuBLAS's fastest kernels want even sizes, which in a deep update repays another launch.
    if (block.size() > most_steps && rows.size() % 2 == 1 && rows.size() > 1) {
      update(queue, block, {rows.begin, rows.end - 1}, cols);
      return update(queue, block, {rows.end - 1, rows.end}, cols);
    }
    check(launch_gemm(queue.blas, {.scalar = call_.scalar,
                                   .m = rows.size(),
                                   .n = cols.size(),
                                   .k = block.size(),
                                   .alpha = -1,
                                   .beta = 1,
                                   .a = at(rows.begin, block.begin),
                                   .b = at(block.begin, cols.begin),
                                   .c = at(rows.begin, cols.begin)}),
          factoring);
  }

  const Call& call_;
  int cluster_;
  std::int32_t* info_;
};

LookAheadLu::LookAheadLu(Stream& stream, const BlasHandle& blas, int cluster)
    : stream_(stream),
      blas_(blas),
      ahead_(stream.context(), true),
      blas_ahead_(ahead_),
      factored_(stream.context(), false),
      updated_(stream.context(), false),
      cluster_(cluster) {}

LookAheadLu::~LookAheadLu() {
  clean_up(stream_.context(), [&] { ahead_.synchronize(); });
}

bool LookAheadLu::can_factor(const Call& call, int cluster) {
  const Access a = accesses(call).a;
  return std::max(a.rows, a.cols) <= INT_MAX &&
         panel_width(number_of(call.scalar), static_cast<int>(a.rows), cluster) > 0;
}

void LookAheadLu::factor(const Call& call, cublasMath_t mode, std::int32_t* info) {
  const Elimination lu(call, cluster_, info);
  const Queue behind{stream_.get(), blas_.in_mode(mode)};
  const Queue ahead{ahead_.get(), blas_ahead_.in_mode(mode)};
  stream_.zero(reinterpret_cast<std::byte*>(info), sizeof *info);
  lu.factor(behind, lu.block_at(0));
  stream_.record(updated_);
  try {
    for (Range block = lu.block_at(0); !block.empty(); block = lu.block_at(block.end)) {
      const Range next = lu.block_at(block.end);
      ahead_.wait_for(updated_);
      lu.apply(ahead, block, next);
      lu.apply(behind, block, {next.end, call.n});
      stream_.record(updated_);
      lu.interchange(behind, block, {0, block.begin});
      lu.factor(ahead, next);
      ahead_.record(factored_);
      stream_.wait_for(factored_);
    }
  } catch (...) {
    // The caller waits only for its own stream before it reuses the memory.
    cudaStreamSynchronize(ahead_.get());
    throw;
  }
}

}  // namespace breakeven::cuda
