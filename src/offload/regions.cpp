#include "offload/regions.hpp"

#include "routines/stages.hpp"

#include <algorithm>

namespace breakeven::offload {
namespace {

std::vector<Call> rank_update_calls(const Call& call, const Region& region) {
  const ScalarType scalar = call.scalar;
  const bool has_b = accesses(call).b.used() && !is_weighted(call);
  const auto from_row = [&](Storage panel, Index row) {
    return panel.at(row, 0, scalar, call.trans_a);
  };
  const Range cols = region.cols;
  std::vector<Call> calls;
  if (region.rows.begin <= cols.begin && cols.end <= region.rows.end) {
    Call& square = calls.emplace_back(call);
    square.n = cols.size();
    square.a = from_row(call.a, cols.begin);
    square.b = has_b ? from_row(call.b, cols.begin) : call.b;
    square.c = call.c.at(cols.begin, cols.begin, scalar);
  }
  const Range rows = call.triangle == Triangle::lower
                         ? Range{std::max(region.rows.begin, cols.end), region.rows.end}
                         : Range{region.rows.begin, std::min(region.rows.end, cols.begin)};
  if (rows.empty()) {
    return calls;
  }
  Call product = call;
  product.routine = Routine::gemm;
  product.trans_b = call.trans_a == Transpose::none ? mirror(call.routine) : Transpose::none;
  product.m = rows.size();
  product.n = cols.size();
  product.a = from_row(call.a, rows.begin);
  product.b = from_row(has_b ? call.b : call.a, cols.begin);
  product.c = call.c.at(rows.begin, cols.begin, scalar);
  calls.push_back(product);
  if (has_b) {
    product.a = from_row(call.b, rows.begin);
    product.b = from_row(call.a, cols.begin);
    product.alpha = mirror(call.routine) == Transpose::adjoint ? std::conj(call.alpha) : call.alpha;
    product.beta = 1;
    calls.push_back(product);
  }
  return calls;
}

/// The rows (from the left) or columns (from the right) of b or c that start at `first`.
Storage along_order(const Call& call, Storage matrix, Index first) {
  return matrix.at(first, 0, call.scalar,
                   call.from == From::left ? Transpose::none : Transpose::transpose);
}

/// `call` has the right rows already.
std::vector<Call> right_sided_calls(const Call& call, Range cols) {
  if (!accesses(call).c.used() || cols.begin == 0) {
    return {on_diagonal(call, cols)};
  }
  return {on_diagonal(call, cols), off_diagonal(call, cols, {0, cols.begin})};
}

}  // namespace

Call restricted(const Call& call, const Region& region) {
  const Index row = region.rows.begin;
  const Index col = region.cols.begin;
  Call part = call;
  part.m = region.rows.size();
  part.n = region.cols.size();
  if (pipeline_of(call) == Pipeline::product) {
    part.a = call.a.at(row, 0, call.scalar, call.trans_a);
    part.b = call.b.at(0, col, call.scalar, call.trans_b);
  } else {
    part.b = call.b.at(row, col, call.scalar);
  }
  if (accesses(call).c.used()) {
    part.c = call.c.at(row, col, call.scalar);
  }
  return part;
}

Call restricted_depth(const Call& call, Range depth) {
  Call part = call;
  part.k = depth.size();
  part.beta = depth.begin == 0 ? call.beta : 1;
  part.a = call.a.at(0, depth.begin, call.scalar, call.trans_a);
  if (pipeline_of(call) == Pipeline::product || is_weighted(call)) {
    part.b = call.b.at(depth.begin, 0, call.scalar, call.trans_b);
  } else if (accesses(call).b.used()) {
    part.b = call.b.at(0, depth.begin, call.scalar, call.trans_a);
  }
  return part;
}

Call on_diagonal(const Call& call, Range part) {
  Call square = call;
  (call.from == From::left ? square.m : square.n) = part.size();
  square.a = call.a.at(part.begin, part.begin, call.scalar);
  square.b = along_order(call, call.b, part.begin);
  square.c = accesses(call).c.used() ? along_order(call, call.c, part.begin) : call.c;
  return square;
}

Call off_diagonal(const Call& call, Range to, Range from) {
  const bool left = call.from == From::left;
  const bool symmetric = accesses(call).c.used();
  const Index row = left ? to.begin : from.begin;
  const Index col = left ? from.begin : to.begin;
  const bool is_stored = (row > col) == (call.triangle == Triangle::lower);
  Call product = on_diagonal(call, to);
  product.routine = Routine::gemm;
  product.k = from.size();
  product.beta = 1;
  product.c = symmetric ? product.c : product.b;
  product.trans_a = !symmetric ? call.trans_a : is_stored ? Transpose::none : mirror(call.routine);
  product.a = call.a.at(row, col, call.scalar, product.trans_a);
  product.b = along_order(call, call.b, from.begin);
  if (!left) {
    std::swap(product.a, product.b);
    std::swap(product.trans_a, product.trans_b);
  }
  return product;
}

bool commits_backward(const Call& call) {
  const bool is_upper = (call.triangle == Triangle::upper) == (call.trans_a == Transpose::none);
  return accesses(call).b.written && call.from == From::right && is_upper;
}

std::vector<Call> calls_for(const Call& call, const Region& region) {
  const Pipeline pipeline = pipeline_of(call);
  if (is_weighted(call)) {
    return {call};  // It has one tile, and does not read its output.
  }
  if (pipeline == Pipeline::rank_update) {
    return rank_update_calls(call, region);
  }
  if (pipeline == Pipeline::panels && call.from == From::right) {
    return right_sided_calls(restricted(call, {region.rows, {0, call.n}}), region.cols);
  }
  return {restricted(call, region)};
}

}  // namespace breakeven::offload
