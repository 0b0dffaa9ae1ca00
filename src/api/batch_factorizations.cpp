#include "api/batch_operands.hpp"
#include "api/context_access.hpp"
#include "api/signs.hpp"
#include "basics/formatted.hpp"
#include "host/decompose.hpp"
#include "routines/batch.hpp"

#include <breakeven/solve.hpp>

namespace breakeven::detail {
namespace {

using namespace api;

[[noreturn]] void throw_for_item(std::string_view name, const Call& batch, FailedItem failed) {
  const auto about = [&](const std::string& problem) {
    return formatted("{}: item {} {}", name, failed.item, problem);
  };
  const Index index = failed.info - 1;
  if (items_have(batch, Trait::lu)) {
    throw SingularInBatch(about(formatted("is singular: the pivot at index {} is zero", index)),
                          failed.item, index);
  }
  if (items_have(batch, Trait::cholesky)) {
    throw NotPositiveDefiniteInBatch(
        about(formatted("is not positive definite: its minor that ends at index {} is not", index)),
        failed.item, index);
  }
  if (failed.info == host::non_finite_a) {
    throw NonFiniteInput(about("holds a NaN or an infinity"));
  }
  throw NoConvergence(about("did not converge"));
}

/// `call` has its routine and options. `run_one` takes an item as a call of its own.
Decision factor_items(Context& ctx, std::string_view name, Call call, const Batch& a, Batch b,
                      Batch c, std::optional<Mode> mode,
                      const std::function<Decision(Index)>& run_one) {
  call.scalar = a.first.scalar;
  call.n = a.first.rows;
  call.k = b.first.cols;
  call.batch = a.count;
  if (runs_item_by_item({a, accesses(call).b.used() ? b : a})) {
    return item_by_item(a.count, [&](Index i) {
      try {
        return run_one(i);
      } catch (const FactorizationError& error) {
        throw_for_item(name, call, {i, error.index() + 1});
      } catch (const NonFiniteInput&) {
        throw_for_item(name, call, {i, host::non_finite_a});
      }
    });
  }
  if (c.first.order == Order::row_major) {
    call.trans_b = Transpose::transpose;
    b.first = transposed(b.first);
    c.first = transposed(c.first);
  }
  const PackedBatch squares(a, threads_of(ctx), {.turned = true});
  const PackedBatch given(b, threads_of(ctx));
  const PackedBatch results(c, threads_of(ctx));
  call.trans_a = squares.op();
  call.a = squares.storage();
  call.b = given.storage();
  call.c = results.storage();
  engine::Outcome result = run_packed(ctx, call, squares, given, results, mode);
  if (result.info != 0) {
    throw_for_item(name, call, FailedItem::unpack(result.info));
  }
  return std::move(result.decision);
}

/// As potrf, into another matrix.
Decision factor_copy(Context& ctx, const Operand& a, const Operand& factor,
                     const CholeskyOptions& options) {
  const host::Matrix scratch(a.rows, a.cols, a.scalar);
  const Operand work = view_of(scratch, a);
  host::set_identity(scratch.storage(), a.rows, a.cols, a.scalar);
  {
    const HostAccess reading(a, false);
    api::copy(a, work, part_of(options.triangle), threads_of(ctx));
  }
  Decision decision = cholesky(ctx, Stage::factor, work, {}, options);
  const HostAccess writing(factor, true);
  api::copy(work, factor, Part::full, threads_of(ctx));
  writing.commit();
  return decision;
}

}  // namespace

Decision solve_batched(Context& ctx, Batch a, Batch b, Batch x, const BatchOptions& options) {
  constexpr std::string_view name = "solve_batched";
  const BatchAdmission admission(ctx, name, "x", a, b, x);
  check_square(name, {"a", a.first});
  check_shapes(a.first.rows == b.first.rows, name, {"a", a.first}, {"b", b.first});
  check_same_shape(name, {"b", b.first}, {"x", x.first});
  return factor_items(
      ctx, name, {.routine = Routine::solve_batch}, a, b, x, options.mode, [&](Index i) {
        return solve(ctx, item_at(a, i), item_at(b, i), item_at(x, i), {.mode = options.mode});
      });
}

Decision invert_batched(Context& ctx, Batch a, Batch inverse, const BatchOptions& options) {
  constexpr std::string_view name = "invert_batched";
  Batch none = no_items(a);
  const BatchAdmission admission(ctx, name, "inverse", a, none, inverse);
  check_square(name, {"a", a.first});
  check_same_shape(name, {"a", a.first}, {"inverse", inverse.first});
  return factor_items(
      ctx, name, {.routine = Routine::invert_batch}, a, none, inverse, options.mode, [&](Index i) {
        const host::Matrix identity(a.first.rows, a.first.cols, a.first.scalar);
        host::set_identity(identity.storage(), a.first.rows, a.first.cols, a.first.scalar);
        return solve(ctx, item_at(a, i), view_of(identity, a.first), item_at(inverse, i),
                     {.mode = options.mode});
      });
}

Decision cholesky_batched(Context& ctx, Batch a, Batch factor, const CholeskyOptions& options) {
  constexpr std::string_view name = "cholesky_batched";
  Batch none = no_items(a);
  const BatchAdmission admission(ctx, name, "factor", a, none, factor);
  check_square(name, {"a", a.first});
  check_same_shape(name, {"a", a.first}, {"factor", factor.first});
  return factor_items(ctx, name, {.routine = Routine::potrf_batch, .triangle = options.triangle}, a,
                      none, factor, options.mode, [&](Index i) {
                        return factor_copy(ctx, item_at(a, i), item_at(factor, i), options);
                      });
}

Decision eigh_batched(Context& ctx, Batch a, Operand values, std::optional<Batch> vectors,
                      const HermitianOptions& options) {
  const std::string_view name = vectors ? "eigh_batched" : "eigenvalues_batched";
  Batch none = no_items(a);
  Batch wanted = vectors.value_or(none);
  const BatchAdmission admission(ctx, name, "vectors", a, none, wanted, values);
  check_square(name, {"a", a.first});
  check_same_shape(name, {"a", a.first}, {"vectors", (vectors ? wanted : a).first});
  const Index n = a.first.rows;
  if (values.rows != n * a.count) {
    throw InvalidArgument(
        formatted("{}: a has {} items of order {}, but there is room for {} values", name, a.count,
                  n, values.rows));
  }
  if (options.subset) {
    throw InvalidArgument(formatted("{}: a batch cannot take a subset of its eigenvalues", name));
  }
  Batch columns = none;
  columns.first = values;
  columns.first.rows = columns.stride = n;
  columns.first.ld = std::max<Index>(n, 1);
  const Call call{.routine = Routine::syevd_batch,
                  .scalar = a.first.scalar,
                  .triangle = options.triangle,
                  .n = n,
                  .values = storage_of(columns.first),
                  .vectors = vectors ? WantedVectors{} : no_vectors,
                  .batch = a.count};
  Decision decision = factor_items(ctx, name, call, a, none, wanted, options.mode, [&](Index i) {
    return eigh(ctx, item_at(a, i), item_at(columns, i),
                vectors ? std::optional(item_at(wanted, i)) : std::nullopt, options);
  });
  if (is_canonical(ctx, call)) {
    settle_signs(ctx, wanted);
  }
  return decision;
}

}  // namespace breakeven::detail
