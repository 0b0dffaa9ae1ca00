#include "host/schur.hpp"

#include "host/fortran_words.hpp"
#include "system/guards.hpp"

#include <algorithm>
#include <bit>

namespace breakeven::host {
namespace {

// So a library with 32-bit integers reads and writes the small numbers in an Index.
static_assert(std::endian::native == std::endian::little);

std::complex<double> element(const Dense& a, Index row, Index col) {
  return with_scalar(a.scalar(), [&]<class T>(T /*type*/) {
    return std::complex<double>(a.storage.as<T>()[row + col * a.storage.ld]);
  });
}

void set_element(const Dense& a, Index row, Index col, std::complex<double> value) {
  with_scalar(a.scalar(), [&]<class T>(T /*type*/) {
    a.storage.as<T>()[row + col * a.storage.ld] = narrow<T>(value);
  });
}

/// Whether rows i - 1 and i are those of one block on the diagonal.
bool joins(const Dense& triangle, Index i) {
  return i > 0 && i < triangle.rows && element(triangle, i, i - 1) != 0.0;
}

std::pair<Range, Range> halves_of(const Dense& triangle) {
  const Index middle = triangle.rows / 2 + (joins(triangle, triangle.rows / 2) ? 1 : 0);
  return {{0, middle}, {middle, triangle.rows}};
}

/// The eigenvalues of a triangle, and how far rounding may have moved them.
struct Eigenvalues {
  explicit Eigenvalues(const Dense& triangle) {
    double largest = norm(triangle) / std::sqrt(static_cast<double>(triangle.rows));
    for (Index i = 0; i < triangle.rows; ++i) {
      const Index partner = joins(triangle, i) ? i - 1 : joins(triangle, i + 1) ? i + 1 : i;
      const double imaginary = std::sqrt(std::abs(element(triangle, i, partner))) *
                               std::sqrt(std::abs(element(triangle, partner, i)));
      values.push_back(element(triangle, i, i) +
                       std::complex(0.0, static_cast<double>(partner - i) * imaginary));
      largest = std::max(largest, std::abs(values.back()));
    }
    doubt = 8 * epsilon(triangle.scalar()) * largest;
  }

  /// Whether one may be real, and is at most `bound`.
  [[nodiscard]] bool has_real_up_to(double bound) const {
    return std::ranges::any_of(values, [&](std::complex<double> value) {
      return std::abs(value.imag()) <= doubt && value.real() <= bound;
    });
  }

  [[nodiscard]] bool has(std::complex<double> wanted, double tolerance) const {
    return std::ranges::any_of(values, [&](std::complex<double> value) {
      return std::abs(value.real() - wanted.real()) <= tolerance &&
             std::abs(value.imag() - wanted.imag()) <= tolerance;
    });
  }

  Arithmetic::Numbers values;
  double doubt = 0;
};

/// gees passes an eigenvalue's real part first, in every type.
template <class Real>
Index is_stable(const Real* real_part, const Real* /*imaginary_part*/) {
  return *real_part < 0 ? 1 : 0;
}

/// A real eigenvalue can be negative only by rounding, and is moved by as much.
void take_root_of_one(const Dense& one) {
  const std::complex<double> value = element(one, 0, 0);
  const bool is_negative = !is_complex(one.scalar()) && value.real() < 0;
  // On the negative axis, a zero of either sign gives the root with a positive imaginary part.
  set_element(one, 0, 0, std::sqrt(is_negative ? -value : value + std::complex(0.0, 0.0)));
}

/// LAPACK makes such a block's diagonal elements equal, and its others of opposite signs.
void take_root_of_pair(const Dense& pair) {
  const auto size = [&](Index row, Index col) { return std::abs(element(pair, row, col)); };
  const std::complex value(element(pair, 0, 0).real(),
                           std::sqrt(size(0, 1)) * std::sqrt(size(1, 0)));
  const double real_part = std::sqrt(value).real();
  for (const Index i : {0, 1}) {
    set_element(pair, i, i, real_part);
    set_element(pair, i, 1 - i, element(pair, i, 1 - i) / (2 * real_part));
  }
}

}  // namespace

// The adjoint of the triangle is an upper one again when its rows and columns are reversed.
SchurForm SchurForm::of_adjoint() const {
  const Index last = triangle.rows - 1;
  SchurForm form{copy_of(vectors), copy_of(adjoint(triangle))};
  with_scalar(triangle.scalar(), [&]<class T>(T /*type*/) {
    T* const elements = form.triangle.storage.as<T>();
    std::reverse(elements, elements + triangle.rows * triangle.cols);
  });
  for (Index j = 0; j <= last; ++j) {
    const Range all{0, vectors.rows};
    assign(vectors.block(all, {j, j + 1}), form.vectors.block(all, {last - j, last - j + 1}));
  }
  return form;
}

SchurForm Schur::decompose(const Dense& a, bool stable_first) const {
  Algebra& algebra = *a.algebra;
  const Index n = a.rows;
  SchurForm form{algebra.matrix(n, n), copy_of(a)};
  const Index work_length = 80 * n + 8192;  // More than the blocked steps ask for.
  const Dense work = algebra.matrix(work_length, 1);
  const Dense values = algebra.matrix(n, 1);
  const Dense reals = algebra.matrix(n, 1);
  std::vector<Index> logicals(n);
  Index stable_count = 0;
  Index info = 0;
  FortranWords words("V", stable_first ? "S" : "N",
                     is_single(a.scalar()) ? reinterpret_cast<void*>(is_stable<float>)
                                           : reinterpret_cast<void*>(is_stable<double>),
                     &n, form.triangle.storage.data, &n, &stable_count, values.storage.data);
  const auto push = [&](const auto*... more) { (words.push(more), ...); };
  if (is_complex(a.scalar())) {
    push(form.vectors.storage.data, &n, work.storage.data, &work_length, reals.storage.data);
  } else {
    push(reals.storage.data, form.vectors.storage.data, &n, work.storage.data, &work_length);
  }
  push(logicals.data(), &info);
  const system::PassThrough once;
  words.call(routines_.gees, 2);
  if (info != 0 || (stable_first && 2 * stable_count != n)) {
    throw Unsolved{stable_first ? singular_equation : info};
  }
  return form;
}

Dense Schur::stable_subspace(const Dense& a) const {
  return decompose(a, true).vectors.block({0, a.rows}, {0, a.rows / 2});
}

// trsyl works an element at a time, so it gets only small blocks, and products do the rest.
bool Schur::substitute(const Dense& a, const Dense& b, const Dense& c) const {
  constexpr Index largest_block = 32;
  if (std::max(c.rows, c.cols) <= largest_block) {
    const Index sign = 1;
    const Dense scale = c.algebra->matrix(1, 1);
    Index info = 0;
    set_element(scale, 0, 0, 1);
    const system::PassThrough once;
    FortranWords("N", "N", &sign, &c.rows, &c.cols, a.storage.data, &a.storage.ld, b.storage.data,
                 &b.storage.ld, c.storage.data, &c.storage.ld, scale.storage.data, &info)
        .call(routines_.trsyl, 2);
    if (const double shrinking = element(scale, 0, 0).real(); shrinking != 1) {
      assign((1 / shrinking) * c, c);
    }
    return info == 0;
  }
  bool is_exact = false;
  if (c.rows >= c.cols) {
    const auto [top, bottom] = halves_of(a);
    const Range all{0, c.cols};
    is_exact = substitute(a.block(bottom, bottom), b, c.block(bottom, all));
    multiply_into(-1 * a.block(top, bottom), c.block(bottom, all), c.block(top, all), 1);
    return substitute(a.block(top, top), b, c.block(top, all)) && is_exact;
  }
  const auto [left, right] = halves_of(b);
  const Range all{0, c.rows};
  is_exact = substitute(a, b.block(left, left), c.block(all, left));
  multiply_into(-1 * c.block(all, left), b.block(left, right), c.block(all, right), 1);
  return substitute(a, b.block(right, right), c.block(all, right)) && is_exact;
}

Dense Schur::solve_sylvester(const SchurForm& a, const SchurForm& b, const Dense& c) const {
  const Eigenvalues left(a.triangle);
  const Eigenvalues right(b.triangle);
  const auto is_opposed = [&](std::complex<double> value) {
    return right.has(-value, left.doubt + right.doubt);
  };
  const Dense y = adjoint(a.vectors) * c * b.vectors;
  if (std::ranges::any_of(left.values, is_opposed) || !substitute(a.triangle, b.triangle, y)) {
    throw Unsolved{singular_equation};
  }
  return a.vectors * y * adjoint(b.vectors);
}

void Schur::take_root(const Dense& triangle) const {
  if (triangle.rows == 1) {
    return take_root_of_one(triangle);
  }
  const auto [first, second] = halves_of(triangle);
  if (second.empty()) {
    return take_root_of_pair(triangle);
  }
  take_root(triangle.block(first, first));
  take_root(triangle.block(second, second));
  // Two eigenvalues that are zero have no root only if this makes its elements huge.
  static_cast<void>(substitute(triangle.block(first, first), triangle.block(second, second),
                               triangle.block(first, second)));
}

Dense Schur::square_root(const Dense& triangle) const {
  const double size = norm(triangle);
  const double negligible = 4 * epsilon(triangle.scalar()) * size;
  if (!is_complex(triangle.scalar()) && size > 0 &&
      Eigenvalues(triangle).has_real_up_to(-negligible)) {
    throw Unsolved{no_principal_value};
  }
  Dense root = copy_of(triangle);
  for (Index j = 1; j < root.cols; ++j) {
    // What rounding has left above a zero would be divided by it.
    if (element(root, j, j) == 0.0 && !joins(root, j) && !joins(root, j + 1) &&
        norm(root.block({0, j}, {j, j + 1})) > 0) {
      set_element(root, j, j, negligible);
    }
  }
  take_root(root);
  // The square of a root this large would have few digits left.
  if (!(norm(root) <= std::sqrt(size) / std::sqrt(1e3 * epsilon(triangle.scalar())) *
                          std::pow(root.rows, 0.25))) {
    throw Unsolved{no_principal_value};
  }
  return root;
}

bool has_logarithm(const Dense& triangle) {
  const Eigenvalues spectrum(triangle);
  return !spectrum.has(0, spectrum.doubt) &&
         (is_complex(triangle.scalar()) || !spectrum.has_real_up_to(0));
}

}  // namespace breakeven::host
