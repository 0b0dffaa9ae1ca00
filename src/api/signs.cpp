#include "api/signs.hpp"

#include "api/context_access.hpp"
#include "host/signs.hpp"

namespace breakeven::api {
namespace {

host::VectorList columns_of(const Operand& x) {
  const bool is_row_major = x.order == Order::row_major;
  return {x.data, x.cols, x.rows, is_row_major ? x.step : x.ld, is_row_major ? x.ld : x.step};
}

}  // namespace

bool is_canonical(Context& ctx, const Call& call) {
  return detail::ContextAccess::router(ctx).engine().sign_rule.is_canonical(call);
}

void settle_signs(Context& ctx, const detail::Batch& vectors) {
  host::VectorList columns = columns_of(vectors.first);
  columns.items = vectors.count;
  columns.item_step = vectors.stride;
  const HostAccess access(vectors.first, true);
  host::make_signs_canonical(columns, {}, vectors.first.scalar, detail::threads_of(ctx));
  access.commit();
}

void settle_signs(Context& ctx, const Operand& leading, const Operand& following) {
  if (is_empty(leading) && is_empty(following)) {
    return;
  }
  // Holds are taken in one order, and both may be parts of one resident matrix.
  const bool leads = std::less{}(leading.residence, following.residence);
  const HostAccess first(leads ? leading : following, true);
  const HostAccess second(leading.residence == following.residence ? Operand{}
                          : leads                                  ? following
                                                                   : leading,
                          true);
  host::make_signs_canonical(columns_of(leading), columns_of(following), leading.scalar,
                             detail::threads_of(ctx));
  first.commit();
  second.commit();
}

}  // namespace breakeven::api
