#include "api/admission.hpp"
#include "api/context_access.hpp"
#include "basics/formatted.hpp"

#include <breakeven/batched.hpp>
#include <breakeven/solve.hpp>

#include <tuple>

namespace breakeven::detail {
namespace {

using namespace api;

Operand as_stored(const Operand& item) {
  return item.order == Order::row_major ? transposed(item) : item;
}

/// From an item's first element to its last.
Index extent_of(const Operand& item) {
  const Operand stored = as_stored(item);
  return is_empty(item) ? 0 : stored.ld * (stored.cols - 1) + stored.step * (stored.rows - 1) + 1;
}

/// One matrix that covers all of a batch's items. Throws InvalidArgument if they are impossible.
Operand span_of(std::string_view operation, std::string_view name, const Batch& batch, Index count,
                bool written) {
  check_extent(operation, {name, batch.first, written});
  const Index extent = extent_of(batch.first);
  const auto refuse = [&](const std::string& problem) {
    throw InvalidArgument(formatted("{}: {} has {} items, {} elements apart, {}", operation, name,
                                    batch.count, batch.stride, problem));
  };
  Index reach = 0;
  if (batch.count < 0 || batch.stride < 0 || batch.count != count) {
    refuse(batch.count == count ? "and neither can be negative" : formatted("but a has {}", count));
  } else if (written && count > 1 && batch.stride < extent) {
    refuse(formatted("but each is written, and spans {}", extent));
  } else if (__builtin_mul_overflow(batch.stride, count, &reach) || reach > Index{1} << 56) {
    refuse("which overflows the address space");
  }
  reach = extent == 0 || count == 0 ? 0 : reach - batch.stride + extent;
  Operand span = batch.first;
  span.order = Order::col_major;
  span.step = 1;
  const bool are_apart = batch.stride >= extent;
  span.rows = are_apart ? extent : reach;
  span.cols = are_apart ? count : 1;
  span.ld = std::max<Index>(are_apart ? batch.stride : reach, 1);
  if (const Residence* home = span.residence; home != nullptr && reach > 0) {
    const std::byte* end = home->host().at(home->rows(), home->cols() - 1, span.scalar).data;
    if (reach > (end - storage_of(span).data) / element_bytes(span.scalar)) {
      refuse("which reaches past the end of its resident matrix");
    }
  }
  return span;
}

/// Checks and admits the three operands of a batched call, the last of which is written.
class BatchAdmission {
 public:
  BatchAdmission(Context& ctx, std::string_view operation, std::string_view result, Batch& a,
                 Batch& b, Batch& c)
      : spans_{span_of(operation, "a", a, a.count, false),
               span_of(operation, "b", b, a.count, false),
               span_of(operation, result, c, a.count, true)},
        admission_(ctx, operation,
                   {{"a", spans_[0]}, {"b", spans_[1]}, output(result, spans_[2])}) {
    for (const auto& [item, span] : {std::tie(a.first, spans_[0]), std::tie(b.first, spans_[1]),
                                     std::tie(c.first, spans_[2])}) {
      item.data = span.data;
      item.space = span.space;
      item.residence = span.residence;
      item.stream.reset();
    }
  }

 private:
  std::array<Operand, 3> spans_;
  Admission admission_;
};

Operand item_at(const Batch& batch, Index i) {
  Operand item = batch.first;
  item.data = static_cast<std::byte*>(item.data) +
              (is_empty(item) ? 0 : i * batch.stride * element_bytes(item.scalar));
  return item;
}

/// A batch as a Call takes it: in place if its items have no padding and `flexible` allows their
/// form and a stride of 0, and otherwise as a copy.
class PackedBatch {
 public:
  PackedBatch(const Batch& batch, int threads, bool flexible)
      : batch_(batch), threads_(threads), storage_(storage_of(batch.first)) {
    const Operand& item = batch.first;
    const Index elements = item.rows * item.cols;
    const bool is_turned =
        item.order == Order::row_major && (std::min(item.rows, item.cols) > 1 || item.conjugated);
    const Residence* home = item.residence;
    if (extent_of(item) == elements && (is_turned ? flexible : !item.conjugated) &&
        (batch.stride >= elements || (batch.stride == 0 && flexible)) &&
        (home == nullptr || home->is_foreign() || home->host().ld == home->rows())) {
      op_ = !is_turned        ? Transpose::none
            : item.conjugated ? Transpose::adjoint
                              : Transpose::transpose;
      storage_.ld = batch.stride;
      return;
    }
    copy_ = host::Matrix(elements, batch.count, item.scalar);
    storage_ = copy_.storage();
  }

  /// What a copy in one direction moves.
  [[nodiscard]] double copied_bytes() const {
    return is_copy() ? bytes_in(batch_.first) * static_cast<double>(batch_.count) : 0;
  }

  void read() const {
    if (is_copy()) {
      const HostAccess access(batch_.first, false);
      each_item([](const Operand& theirs, const Operand& packed) {
        api::copy(theirs, packed, Part::full, 1);
      });
    }
  }

  [[nodiscard]] Storage storage() const { return storage_; }
  [[nodiscard]] Transpose op() const { return op_; }

  void write_back() const {
    if (is_copy()) {
      const HostAccess access(batch_.first, true);
      each_item([](const Operand& theirs, const Operand& packed) {
        api::copy(packed, theirs, Part::full, 1);
      });
      access.commit();
    }
  }

 private:
  [[nodiscard]] bool is_copy() const { return copy_.storage().data != nullptr; }

  template <class Visit>
  void each_item(const Visit& visit) const {
    Batch theirs = batch_;
    theirs.first.residence = nullptr;
    Batch packed = batch_;
    packed.first = view_of(copy_, batch_.first);
    packed.first.ld = batch_.first.rows;
    packed.stride = storage_.ld;
    const auto bytes =
        static_cast<double>(transfer::bytes_of(storage_.ld * batch_.count, batch_.first.scalar));
    host::parallel_for(batch_.count, bytes, threads_, [&](Range items) {
      for (Index i = items.begin; i < items.end; ++i) {
        visit(item_at(theirs, i), item_at(packed, i));
      }
    });
  }

  Batch batch_;
  int threads_;
  Storage storage_;
  Transpose op_ = Transpose::none;
  host::Matrix copy_;
};

/// Runs a batched call between the copies that its operands need.
engine::Result run_packed(Context& ctx, const Call& call, const PackedBatch& a,
                          const PackedBatch& b, const PackedBatch& c, std::optional<Mode> mode) {
  const bool reads_c = accesses(call).c.read;
  const auto read = [&] {
    a.read();
    b.read();
    if (reads_c) {
      c.read();
    }
  };
  const engine::HostCopies copies{
      a.copied_bytes() + b.copied_bytes() + (reads_c ? 2 : 1) * c.copied_bytes(), read,
      [&] { c.write_back(); }};
  return ContextAccess::router(ctx).run(call, {.mode = mode, .copies = &copies});
}

/// Items this large gain nothing from each other's company, and empty ones are no batch to route.
bool runs_item_by_item(const Batch& a, const Batch& b, const Batch& c) {
  return a.count <= 1 ||
         std::ranges::any_of(std::array{a.first, b.first, c.first}, [](const Operand& item) {
           return is_empty(item) ||
                  transfer::bytes_of(item.rows * item.cols, item.scalar) > slot_bytes;
         });
}

Decision item_by_item(Index count, const std::function<Decision(Index)>& run) {
  Decision all{.reason = Reason::trivial};
  for (Index i = 0; i < count; ++i) {
    const Decision one = run(i);
    const Side side = i == 0 || one.side == all.side ? one.side : Side::split;
    const Seconds measured = all.measured + one.measured;
    all = all.redone() ? all : one;
    all.side = side;
    all.measured = measured;
    all.predicted_cpu = all.predicted_gpu = std::nullopt;
  }
  return all;
}

[[noreturn]] void throw_singular(Index item, Index index) {
  throw SingularInBatch(
      formatted("solve_batched: item {} is singular: the pivot at index {} is zero", item, index),
      item, index);
}

}  // namespace

Decision gemm_batched(Context& ctx, Number alpha, Batch a, Batch b, Number beta, Batch c,
                      const BatchOptions& options) {
  constexpr std::string_view name = "gemm_batched";
  const BatchAdmission admission(ctx, name, "c", a, b, c);
  check_shapes(a.first.cols == b.first.rows, name, {"a", a.first}, {"b", b.first});
  check_shapes(a.first.rows == c.first.rows, name, {"a", a.first}, {"c", c.first});
  check_shapes(b.first.cols == c.first.cols, name, {"b", b.first}, {"c", c.first});
  if (alpha == 0.0 || runs_item_by_item(a, b, c)) {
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
  const PackedBatch left(a, threads_of(ctx), true);
  const PackedBatch right(b, threads_of(ctx), true);
  const PackedBatch result(c, threads_of(ctx), false);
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

Decision solve_batched(Context& ctx, Batch a, Batch b, Batch x, const BatchOptions& options) {
  constexpr std::string_view name = "solve_batched";
  const BatchAdmission admission(ctx, name, "x", a, b, x);
  check_square(name, {"a", a.first});
  check_shapes(a.first.rows == b.first.rows, name, {"a", a.first}, {"b", b.first});
  check_same_shape(name, {"b", b.first}, {"x", x.first});
  if (runs_item_by_item(a, b, x)) {
    return item_by_item(a.count, [&](Index i) {
      try {
        return solve(ctx, item_at(a, i), item_at(b, i), item_at(x, i), {.mode = options.mode});
      } catch (const SingularMatrix& error) {
        throw_singular(i, error.index());
      }
    });
  }
  const PackedBatch systems(a, threads_of(ctx), false);
  const PackedBatch given(b, threads_of(ctx), false);
  const PackedBatch solutions(x, threads_of(ctx), false);
  const Call call{.routine = Routine::solve_batch,
                  .scalar = a.first.scalar,
                  .n = a.first.rows,
                  .k = b.first.cols,
                  .a = systems.storage(),
                  .b = given.storage(),
                  .c = solutions.storage(),
                  .batch = a.count};
  engine::Result result = run_packed(ctx, call, systems, given, solutions, options.mode);
  if (result.info > 0) {
    throw_singular((result.info - 1) / call.n, (result.info - 1) % call.n);
  }
  return std::move(result.decision);
}

}  // namespace breakeven::detail
