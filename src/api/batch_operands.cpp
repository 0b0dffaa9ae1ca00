#include "api/batch_operands.hpp"

#include "api/context_access.hpp"
#include "basics/formatted.hpp"

#include <tuple>

namespace breakeven::api {
namespace {

using detail::Residence;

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

}  // namespace

BatchAdmission::BatchAdmission(Context& ctx, std::string_view operation, std::string_view result,
                               Batch& a, Batch& b, Batch& c, Operand values)
    : spans_{span_of(operation, "a", a, a.count, false), span_of(operation, "b", b, a.count, false),
             span_of(operation, result, c, a.count, true), values},
      admission_(ctx, operation,
                 {{"a", spans_[0]},
                  {"b", spans_[1]},
                  output(result, spans_[2]),
                  output("values", spans_[3])}) {
  for (const auto& [item, span] :
       {std::tie(a.first, spans_[0]), std::tie(b.first, spans_[1]), std::tie(c.first, spans_[2])}) {
    item.data = span.data;
    item.space = span.space;
    item.residence = span.residence;
    item.stream.reset();
  }
}

Batch no_items(const Batch& like) {
  Batch none = like;
  none.first = {};
  none.first.scalar = like.first.scalar;
  none.stride = 0;
  return none;
}

Operand item_at(const Batch& batch, Index i) {
  Operand item = batch.first;
  item.data = static_cast<std::byte*>(item.data) +
              (is_empty(item) ? 0 : i * batch.stride * element_bytes(item.scalar));
  return item;
}

PackedBatch::PackedBatch(const Batch& batch, int threads, Leeway leeway)
    : batch_(batch), threads_(threads), storage_(storage_of(batch.first)) {
  const Operand& item = batch.first;
  const Index elements = item.rows * item.cols;
  const bool is_turned =
      item.order == Order::row_major && (std::min(item.rows, item.cols) > 1 || item.conjugated);
  const Residence* home = item.residence;
  if (elements == 0) {
    return;
  }
  if (extent_of(item) == elements && (is_turned ? leeway.turned : !item.conjugated) &&
      (batch.stride >= elements || (batch.stride == 0 && leeway.shared)) &&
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

double PackedBatch::copied_bytes() const {
  return is_copy() ? bytes_in(batch_.first) * static_cast<double>(batch_.count) : 0;
}

void PackedBatch::read() const { copy_items(false); }

void PackedBatch::write_back() const { copy_items(true); }

void PackedBatch::copy_items(bool is_outward) const {
  if (!is_copy()) {
    return;
  }
  const HostAccess access(batch_.first, is_outward);
  Batch theirs = batch_;
  theirs.first.residence = nullptr;
  Batch packed = batch_;
  packed.first = view_of(copy_, batch_.first);
  packed.first.ld = batch_.first.rows;
  packed.stride = storage_.ld;
  const auto bytes =
      static_cast<double>(transfer::bytes_of(storage_.ld * batch_.count, batch_.first.scalar));
  host::for_each_part(batch_.count, bytes, threads_, [&](Range items) {
    for (Index i = items.begin; i < items.end; ++i) {
      api::copy(item_at(is_outward ? packed : theirs, i), item_at(is_outward ? theirs : packed, i),
                Part::full, 1);
    }
  });
  if (is_outward) {
    access.commit();
  }
}

engine::Outcome run_packed(Context& ctx, const Call& call, const PackedBatch& a,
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
  return detail::ContextAccess::router(ctx).run(call, {.mode = mode, .copies = &copies});
}

bool runs_item_by_item(std::initializer_list<Batch> batches) {
  return std::ranges::any_of(batches, [](const Batch& batch) {
    const Operand& item = batch.first;
    return batch.count <= 1 || is_empty(item) ||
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

}  // namespace breakeven::api
