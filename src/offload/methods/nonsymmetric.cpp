// The right vectors are found even when only values are wanted, and the left ones are their
// inverse. So every result is checked, a defective matrix shows, and no bit depends on what was
// asked for.
#include "offload/methods/methods.hpp"
#include "offload/methods/steps.hpp"
#include "offload/methods/verification.hpp"
#include "routines/stages.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <span>

namespace breakeven::offload {
namespace {

/// The columns that hold each eigenvector: two for a real matrix's conjugate pair, and otherwise
/// one.
using Columns = std::vector<Range>;

/// With blocks [d e; -e d] for the pairs, given as d + e i in their first column.
DeviceMatrix block_diagonal(Workbench& bench, const Columns& columns, const Numbers& numbers) {
  Numbers diagonal = numbers;
  Numbers above(numbers.size() - 1);
  Numbers below = above;
  for (const auto [first, end] : columns) {
    if (end - first == 2) {
      diagonal[first] = diagonal[first + 1] = numbers[first].real();
      above[first] = numbers[first].imag();
      below[first] = -numbers[first].imag();
    }
  }
  return tridiagonal_matrix(bench, below, diagonal, above);
}

/// As LAPACK leaves a vector: of length 1, with its largest element real.
template <class T>
void normalize(T* first, T* second, Index length) {
  const auto element = [&](Index i) -> std::complex<double> {
    return second == nullptr ? std::complex<double>(first[i])
                             : std::complex<double>(std::real(first[i]), std::real(second[i]));
  };
  Index largest = 0;
  double square = 0;
  for (Index i = 0; i < length; ++i) {
    square += std::norm(element(i));
    largest = std::norm(element(i)) > std::norm(element(largest)) ? i : largest;
  }
  const std::complex<double> factor =
      std::conj(element(largest)) / (std::abs(element(largest)) * std::sqrt(square));
  for (Index i = 0; i < length; ++i) {
    const std::complex<double> value =
        i == largest ? std::abs(element(i) * factor) : element(i) * factor;
    first[i] = narrow<T>(value);
    if (second != nullptr) {
      second[i] = narrow<T>(value.imag());
    }
  }
}

double one_norm(const Call& call, int threads) {
  std::vector<double> sums(static_cast<std::size_t>(call.n));
  with_scalar(call.scalar, [&]<class T>(T /*type*/) {
    host::for_each_part(call.n, accesses(call).a.elements() * sizeof(T), threads, [&](Range cols) {
      for (Index j = cols.begin; j < cols.end; ++j) {
        for (const T value : std::span(call.a.as<T>() + j * call.a.ld, call.n)) {
          sums[j] += std::abs(value);
        }
      }
    });
  });
  return std::ranges::max(sums);
}

/// A reflection in a fixed, random direction.
class Reflection {
 public:
  Reflection(Workbench& bench, Index order) : bench_(bench), direction_(bench.matrix(order, 1)) {
    const Numbers numbers = probe_numbers(order, 1);
    bench.write(numbers, direction_);
    weight_ =
        -2 / std::inner_product(numbers.begin(), numbers.end(), numbers.begin(), Number()).real();
  }

  void apply_to(const DeviceMatrix& square, From from) const {
    const bool is_left = from == From::left;
    const DeviceMatrix parts =
        product(bench_, square, is_left ? Transpose::adjoint : Transpose::none, direction_);
    multiply_into(bench_, {is_left ? direction_ : parts},
                  {is_left ? parts : direction_, Transpose::adjoint}, square, 1, weight_);
  }

 private:
  using Number = Numbers::value_type;

  Workbench& bench_;
  DeviceMatrix direction_;
  double weight_;
};

/// a x = x lambda.
class Eigensystem {
 public:
  Eigensystem(Workbench& bench, const Call& call)
      : bench_(bench),
        n_(call.n),
        a_(load_square(bench, call)),
        work_(bench.matrix(n_, n_)),
        gram_(bench.matrix(n_, n_)),
        x_(bench.matrix(n_, n_)),
        values_(bench.matrix(n_, is_complex(call.scalar) ? 1 : 2)) {
    require_balanced();
    solve();
    norm_ = frobenius_norm(bench, a_);
    require_plausible(residual_of(x_, Transpose::none), call.scalar, n_);
    invert();
  }

  [[nodiscard]] const DeviceMatrix& right_vectors() const { return x_; }

  /// Column 1 has a real matrix's imaginary parts.
  [[nodiscard]] DeviceMatrix values(Index column) const {
    return values_.block({0, n_}, {column, column + 1});
  }

  /// On the host.
  Storage left_vectors() {
    require_plausible(left_residual_, bench_.scalar(), n_);
    return normalized(y_);
  }

  /// If x = q r, then qᴴ a q = r lambda r⁻¹.
  DeviceMatrix schur_form() {
    bench_.copy(x_, work_);
    Reflectors qr = factor_qr(bench_, work_);
    if (std::ssize(columns_) < n_) {
      multiply_into(bench_, {x_}, {squaring_rotations(qr.factors)}, work_);
      qr = factor_qr(bench_, work_);
    }
    bench_.copy(lambda_, gram_);
    apply(bench_, Routine::trmm, {qr.factors}, gram_);
    apply(bench_, Routine::trsm, {qr.factors}, gram_, From::right);
    bench_.copy(lambda_.diagonal(), gram_.diagonal());
    bench_.require_success(gram_);
    return gram_;
  }

 private:
  static DeviceMatrix load_square(Workbench& bench, const Call& call) {
    const DeviceMatrix a = bench.matrix(call.n, call.n);
    require_moderate(bench.load(call.a, a), call.scalar);
    return a;
  }

  /// LAPACK first sets apart each row or column that has only its diagonal element, which is then
  /// an exact eigenvalue, and scales the rest. Where either matters it keeps far more digits.
  void require_balanced() {
    const DeviceMatrix nothing = bench_.zeros(1, n_);
    const bool needs_scaling = is_graded(bench_, a_);
    bench_.copy(a_, work_);
    bench_.copy(nothing, work_.diagonal());
    if (needs_scaling || has_empty_line(bench_, work_)) {
      throw Unusual{Redo::graded};
    }
  }

  /// On the host. It waits for the kernels.
  Storage normalized(const DeviceMatrix& matrix) {
    const Storage found = bench_.fetch(matrix);
    with_scalar(matrix.scalar, [&]<class T>(T /*type*/) {
      const double bytes = Access{n_, n_}.elements() * sizeof(T);
      host::for_each_part(std::ssize(columns_), bytes, bench_.threads(), [&](Range vectors) {
        for (const Range cols : std::span(columns_).subspan(vectors.begin, vectors.size())) {
          T* first = found.as<T>() + cols.begin * found.ld;
          normalize(first, cols.size() == 2 ? first + found.ld : nullptr, n_);
        }
      });
    });
    return found;
  }

  /// On a matrix whose QR steps leave exact zeros, such as a permutation, cuSOLVER 12.0 reads
  /// outside its shared memory, and that error ends the context for good. So it gets a similar
  /// matrix with no such pattern. One that is too small for that kernel's chain of bulges is left
  /// as it is, which keeps its values in LAPACK's order.
  void solve() {
    constexpr Index least_reflected_order = 9;
    std::optional<Reflection> reflection;
    bench_.copy(a_, work_);
    if (n_ >= least_reflected_order) {
      reflection.emplace(bench_, n_).apply_to(work_, From::left);
      reflection->apply_to(work_, From::right);
    }
    bench_.launch({.routine = Routine::geev,
                   .n = n_,
                   .a = work_.storage,
                   .c = x_.storage,
                   .values = values_.storage,
                   .extra = values(values_.cols - 1).storage,
                   .vectors = {Vectors::none, Vectors::thin}});
    bench_.require_success(x_);
    bench_.require_success(values_);
    Numbers numbers = bench_.read(values_);
    for (Index j = 0; values_.cols == 2 && j < n_; ++j) {
      numbers[j].imag(numbers[n_ + j].real());
    }
    numbers.resize(static_cast<std::size_t>(n_));
    for (Index j = 0; j < n_; j = columns_.back().end) {
      const bool is_pair = values_.cols == 2 && numbers[j].imag() != 0;
      if (is_pair &&
          (numbers[j].imag() < 0 || j + 1 == n_ || numbers[j + 1] != std::conj(numbers[j]))) {
        throw Unusual{Redo::inaccurate_result};
      }
      columns_.push_back({j, j + (is_pair ? 2 : 1)});
    }
    lambda_ = block_diagonal(bench_, columns_, numbers);
    if (reflection) {
      reflection->apply_to(x_, From::left);
    }
    bench_.load(normalized(x_), x_);
  }

  /// The left vectors are the columns of x⁻ᴴ. Their residual is that of x, magnified as much as its
  /// columns are dependent. For a random matrix it grows with the order, to some n rounding errors.
  void invert() {
    y_ = bench_.identity(n_, n_);
    bench_.copy(x_, work_);
    Call step{.routine = Routine::getrf,
              .trans_a = adjoint_for(bench_.scalar()),
              .m = n_,
              .n = n_,
              .k = n_,
              .a = work_.storage,
              .b = y_.storage,
              .pivots = bench_.pivots(n_)};
    bench_.launch(step);
    step.routine = Routine::getrs;
    bench_.launch(step);
    left_residual_ = bench_.succeeded() ? residual_of(y_, Transpose::adjoint) : INFINITY;
    const auto order = static_cast<double>(n_);
    if (left_residual_ > epsilon(bench_.scalar()) * (8 + order * order / 64)) {
      throw Unusual{Redo::defective};
    }
  }

  /// The largest of any vector v: |op(a) v - v op(lambda)| / (|a| |v|). Infinite if one is not
  /// finite.
  double residual_of(const DeviceMatrix& vectors, Transpose op) {
    multiply_into(bench_, {vectors}, {lambda_, op}, work_);
    multiply_into(bench_, {a_, op}, {vectors}, work_, -1);
    const std::vector<double> errors = lengths_of(work_);
    const std::vector<double> lengths = lengths_of(vectors);
    double worst = 0;
    for (std::size_t i = 0; i < errors.size(); ++i) {
      const double error = errors[i] / (norm_ * lengths[i]);
      worst = std::isfinite(lengths[i]) && !std::isnan(error) ? std::max(worst, error) : INFINITY;
    }
    return worst;
  }

  std::vector<double> lengths_of(const DeviceMatrix& vectors) {
    multiply_into(bench_, {vectors, Transpose::adjoint}, {vectors}, gram_);
    const Numbers squares = bench_.read(gram_.diagonal());
    std::vector<double> lengths;
    for (const Range cols : columns_) {
      lengths.push_back(std::sqrt(squares[cols.begin].real() +
                                  (cols.size() == 2 ? squares[cols.begin + 1].real() : 0)));
    }
    return lengths;
  }

  /// A pair's block of a Schur form must have equal diagonal elements, and has if its block of r is
  /// diagonal. Turning the phase of the pair's vector makes it so.
  DeviceMatrix squaring_rotations(const DeviceMatrix& r) {
    const Numbers diagonal = bench_.read(r.diagonal());
    const Numbers above = bench_.read(r.off_diagonal(Triangle::upper));
    Numbers turns(diagonal.size(), 1.0);
    for (const auto [first, end] : columns_) {
      if (end - first == 2) {
        const double p = diagonal[first].real();
        const double q = above[first].real();
        const double s = diagonal[first + 1].real();
        turns[first] = std::polar(1.0, -std::atan2(2 * p * q, p * p - q * q - s * s) / 2);
      }
    }
    return block_diagonal(bench_, columns_, turns);
  }

  Workbench& bench_;
  Index n_;
  DeviceMatrix a_;
  DeviceMatrix work_;
  DeviceMatrix gram_;
  DeviceMatrix x_;
  DeviceMatrix values_;
  DeviceMatrix lambda_;
  DeviceMatrix y_;
  Columns columns_;
  double norm_ = 0;
  double left_residual_ = 0;
};

}  // namespace

void compute_general_eigenvalues(Workbench& bench, const Call& call) {
  const Accesses access = accesses(call);
  const auto outlet = bench.outlet(call.c, access.c.rows, access.c.cols, false);
  Eigensystem system(bench, call);
  if (access.b.used()) {
    bench.on_commit([left = system.left_vectors(), call, threads = bench.threads()] {
      host::copy(left, call.b, {call.n, call.n, call.scalar}, threads);
    });
  }
  if (call.norm != nullptr) {
    bench.on_commit([norm = one_norm(call, bench.threads()), place = call.norm] { *place = norm; });
  }
  if (access.a.written) {
    bench.deliver(system.schur_form(), bench.outlet(call.a, call.n, call.n, true));
  }
  if (access.c.used()) {
    bench.deliver(system.right_vectors(), outlet);
  }
  bench.deliver_vector(system.values(0), call.values);
  if (access.extra.used()) {
    bench.deliver_vector(system.values(1), call.extra);
  }
}

}  // namespace breakeven::offload
