#include "host/algebra.hpp"

#include "routines/specs/products.hpp"
#include "routines/sum_of_squares.hpp"

#include <algorithm>

namespace breakeven::host {
namespace {

Dense unweighted(Dense a) {
  a.weight = 1;
  return a;
}

/// to = from + beta to, for a contiguous `to`. Each is taken as one long column.
void accumulate(const Dense& from, const Dense& to, double beta) {
  Algebra& algebra = *to.algebra;
  const bool is_contiguous = from.op == Transpose::none && from.storage.ld == from.rows;
  const Dense column = is_contiguous ? from : copy_of(unweighted(from));
  const Index length = to.rows * to.cols;
  algebra.side().run({.routine = Routine::gemv,
                      .m = length,
                      .n = 1,
                      .alpha = from.weight,
                      .beta = beta,
                      .a = {column.storage.data, length},
                      .b = algebra.identity(1).storage,
                      .c = {to.storage.data, length}});
}

Arithmetic::Numbers column_norms(const Dense& a) {
  const Dense norms = a.algebra->matrix(a.cols, 1);
  const Access stored = specs::input(a.rows, a.cols, a.op);
  a.algebra->side().run({.routine = Routine::norms,
                         .trans_a = a.op,
                         .m = stored.rows,
                         .n = stored.cols,
                         .a = a.storage,
                         .c = norms.storage});
  return a.algebra->side().read(norms.storage, a.cols);
}

}  // namespace

ScalarType Dense::scalar() const { return algebra->side().scalar(); }

Dense Dense::block(Range row_range, Range col_range) const {
  Dense part = *this;
  part.storage = storage.at(row_range.begin, col_range.begin, scalar(), op);
  part.rows = row_range.size();
  part.cols = col_range.size();
  return part;
}

// A side's kernels run in order, so memory may be taken again while some have yet to read it.
Dense Algebra::matrix(Index rows, Index cols) {
  auto free = std::ranges::find_if(memory_, [&](const Memory& memory) {
    return memory.elements == rows * cols && memory.lease.expired();
  });
  if (free == memory_.end()) {
    free = memory_.insert(free, {rows * cols, side_.matrix(rows, cols).data, {}});
  }
  Dense result = view({free->data, rows}, rows, cols);
  free->lease = result.lease = std::make_shared<bool>();
  return result;
}

Dense Algebra::identity(Index order) {
  if (!identities_.contains(order)) {
    identities_[order] = side_.identity_and_more(order, 1);
  }
  return view(identities_[order], order, order);
}

Pivots Algebra::pivots(Index order) {
  if (!pivots_.contains(order)) {
    pivots_[order] = side_.pivots(order);
  }
  return pivots_[order];
}

Dense operator*(double factor, Dense a) {
  a.weight *= factor;
  return a;
}

Dense adjoint(Dense a) {
  std::swap(a.rows, a.cols);
  a.op = a.op == Transpose::none ? Transpose::adjoint : Transpose::none;
  return a;
}

Dense operator+(const Dense& a, const Dense& b) {
  Dense sum = copy_of(unweighted(a));
  accumulate(b, sum, a.weight);
  return sum;
}

Dense operator-(const Dense& a, const Dense& b) { return a + -1 * b; }

Dense operator*(const Dense& a, const Dense& b) {
  Dense product = a.algebra->matrix(a.rows, b.cols);
  multiply_into(a, b, product, 0);
  return product;
}

Dense copy_of(const Dense& a) {
  Dense result = a.algebra->matrix(a.rows, a.cols);
  a.weight == 1 ? assign(a, result) : accumulate(a, result, 0);
  return result;
}

void assign(const Dense& from, const Dense& to) {
  const Dense source = from.weight == 1 ? from : copy_of(from);
  to.algebra->side().copy(source.storage, to.storage, to.rows, to.cols, source.op);
}

void multiply_into(const Dense& a, const Dense& b, const Dense& c, double beta) {
  c.algebra->side().run({.trans_a = a.op,
                         .trans_b = b.op,
                         .m = c.rows,
                         .n = c.cols,
                         .k = a.cols,
                         .alpha = a.weight * b.weight,
                         .beta = beta,
                         .a = a.storage,
                         .b = b.storage,
                         .c = c.storage});
}

Dense identity_like(const Dense& a) { return a.algebra->identity(a.rows); }

Dense hermitian_part(const Dense& a) { return 0.5 * (adjoint(a) + a); }

Dense solve(const Dense& a, const Dense& b) {
  const Dense factors = copy_of(a);
  Dense x = copy_of(b);
  Call call{.routine = Routine::getrf,
            .m = a.rows,
            .n = a.rows,
            .a = factors.storage,
            .pivots = a.algebra->pivots(a.rows)};
  a.algebra->side().run(call);
  call.routine = Routine::getrs;
  call.k = x.cols;
  call.b = x.storage;
  a.algebra->side().run(call);
  return x;
}

Dense inverse(const Dense& a) { return solve(a, identity_like(a)); }

double norm(const Dense& a) {
  SumOfSquares squares{};
  for (const std::complex<double> length : column_norms(a.op == Transpose::none ? a : adjoint(a))) {
    squares.add(length.real());
  }
  return std::abs(a.weight) * squares.root();
}

double size_of_terms(const Dense& a, const Dense& b) {
  const Arithmetic::Numbers columns = column_norms(a);
  const Arithmetic::Numbers rows = column_norms(adjoint(b));
  SumOfSquares squares{};
  for (std::size_t i = 0; i < columns.size(); ++i) {
    squares.add(columns[i].real() * rows[i].real());
  }
  return std::abs(a.weight * b.weight) * squares.root();
}

}  // namespace breakeven::host
