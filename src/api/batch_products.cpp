#include "api/batch_operands.hpp"
#include "api/context_access.hpp"

namespace breakeven::detail {

using namespace api;

Decision gemm_batched(Context& ctx, Number alpha, Batch a, Batch b, Number beta, Batch c,
                      const BatchOptions& options) {
  constexpr std::string_view name = "gemm_batched";
  const BatchAdmission admission(ctx, name, "c", a, b, c);
  check_shapes(a.first.cols == b.first.rows, name, {"a", a.first}, {"b", b.first});
  check_shapes(a.first.rows == c.first.rows, name, {"a", a.first}, {"c", c.first});
  check_shapes(b.first.cols == c.first.cols, name, {"b", b.first}, {"c", c.first});
  if (alpha == 0.0 || runs_item_by_item({a, b, c})) {
    return item_by_item(a.count, [&](Index i) {
      return gemm(ctx, alpha, item_at(a, i), item_at(b, i), beta, item_at(c, i), {options.mode});
    });
  }
  if (c.first.order == Order::row_major) {
    std::swap(a, b);
    for (Batch* batch : {&a, &b, &c}) {
      batch->first = transposed(batch->first);
    }
  }
  const PackedBatch left(a, threads_of(ctx), {.turned = true, .shared = true});
  const PackedBatch right(b, threads_of(ctx), {.turned = true, .shared = true});
  const PackedBatch result(c, threads_of(ctx));
  const Call call{.routine = Routine::gemm_batch,
                  .scalar = c.first.scalar,
                  .trans_a = left.op(),
                  .trans_b = right.op(),
                  .m = c.first.rows,
                  .n = c.first.cols,
                  .k = a.first.cols,
                  .alpha = alpha,
                  .beta = beta,
                  .a = left.storage(),
                  .b = right.storage(),
                  .c = result.storage(),
                  .batch = a.count};
  return run_packed(ctx, call, left, right, result, options.mode).decision;
}

}  // namespace breakeven::detail
