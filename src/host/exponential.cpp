#include "host/exponential.hpp"

#include "host/matrix.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace breakeven::host {
namespace {

constexpr Index degree = 13;
/// The approximant's error is under a rounding in FP64 up to a norm of 5.37. Its terms cancel less
/// at this one, which also allows for an estimate of the norm that falls short.
constexpr double largest_norm = 2;
constexpr Index power_count = 4;

/// That of a^power in the numerator.
constexpr double coefficient(Index power) {
  double value = 1;
  for (Index i = 0; i < power; ++i) {
    value *= static_cast<double>(degree - i) / static_cast<double>((2 * degree - i) * (i + 1));
  }
  return value;
}

double length_of(const Arithmetic::Numbers& vector) {
  double sum = 0;
  for (const std::complex<double> element : vector) {
    sum += std::norm(element);
  }
  return std::sqrt(sum);
}

}  // namespace

Exponential::Exponential(Arithmetic& side, Storage a, Index order, ScalarType scalar)
    : side_(side),
      a_(a),
      order_(order),
      scalar_(scalar),
      squares_(side.identity_and_more(order, power_count + 3)) {
  std::frexp(std::max(norm_of(a) / largest_norm, 0.5), &squarings_);
  multiply(std::ldexp(1, -2 * squarings_), a, a, 0, square(1));
  multiply(1, square(1), square(1), 0, square(2));
  multiply(1, square(1), square(2), 0, square(3));
}

Storage Exponential::square(Index place) const { return squares_.at(0, place * order_, scalar_); }

// The 2-norm, by the power method. A start with only 1e-4 of the leading vector gives 3/4 of it.
double Exponential::norm_of(Storage matrix) {
  constexpr int steps = 32;
  Arithmetic::Numbers start(order_);
  std::mt19937 engine(static_cast<std::uint32_t>(order_));
  std::ranges::generate(start, [&] { return std::normal_distribution<float>()(engine); });
  Storage from = side_.column_of(start);
  Storage to = side_.matrix(order_, 1);
  double length = length_of(start);
  for (int step = 0; step < steps && length > 0; ++step) {
    side_.run({.routine = Routine::gemv,
               .trans_a = step % 2 == 0 ? Transpose::none : Transpose::adjoint,
               .m = order_,
               .n = order_,
               .alpha = 1 / length,
               .a = matrix,
               .b = from,
               .c = to});
    length = length_of(side_.read(to, order_));
    std::swap(from, to);
  }
  return length;
}

bool Exponential::is_overscaled() {
  // Each squaring may double the error.
  constexpr double most_error = 1e-3;
  if (std::ldexp(epsilon(scalar_), squarings_) > most_error) {
    return true;
  }
  constexpr int most_needless_squarings = 2;
  // Scaling alone leaves a norm of at least half the largest.
  const double least_growth = std::ldexp(largest_norm / 2, -most_needless_squarings);
  return squarings_ > most_needless_squarings && !(norm_of(square(3)) >= std::pow(least_growth, 6));
}

void Exponential::multiply(double alpha, Storage a, Storage b, double beta, Storage c) {
  side_.run({.m = order_,
             .n = order_,
             .k = order_,
             .alpha = alpha,
             .beta = beta,
             .a = a,
             .b = b,
             .c = c});
}

// Each square is one long column.
void Exponential::add_powers(const Arithmetic::Numbers& weights, Index first, Storage sum) {
  side_.run({.routine = Routine::gemv,
             .m = order_ * order_,
             .n = std::ssize(weights),
             .a = {square(first).data, order_ * order_},
             .b = side_.column_of(weights),
             .c = {sum.data, order_ * order_}});
}

/// The sum of coefficient(first + i) a^i over the even i. It uses the last spare square.
void Exponential::sum_every_other_term(Index first, Storage sum) {
  const auto term = [&](Index power) { return coefficient(first + power); };
  const Storage high = square(power_count + 2);
  add_powers({term(0), term(2), term(4), term(6)}, 0, sum);
  add_powers({term(8), term(10), term(12)}, 1, high);
  multiply(1, square(3), high, 1, sum);
}

double Exponential::scale() const { return std::ldexp(1, -squarings_); }

Storage Exponential::approximate() {
  const Storage even = square(power_count);
  const Storage odd = square(power_count + 1);
  sum_every_other_term(1, even);
  multiply(scale(), a_, even, 0, odd);
  sum_every_other_term(0, even);
  // (even - odd)⁻¹ (even + odd) is the identity plus twice (even - odd)⁻¹ odd, which rounds less.
  add_powers({1, -1}, power_count, a_);
  const Pivots pivots = side_.pivots(order_);
  add_powers({2}, power_count + 1, square(1));
  side_.run({.routine = Routine::getrf, .m = order_, .n = order_, .a = a_, .pivots = pivots});
  side_.run({.routine = Routine::getrs,
             .n = order_,
             .k = order_,
             .a = a_,
             .b = square(1),
             .pivots = pivots});
  add_powers({1, 1}, 0, square(2));
  return square(2);
}

Storage Exponential::square_up(Storage approximant) {
  Storage result = approximant;
  Storage spare = square(3);
  for (int i = 0; i < squarings_; ++i) {
    multiply(1, result, result, 0, spare);
    std::swap(result, spare);
  }
  return result;
}

Index exponential(const Executor& executor, const Call& call) {
  if (call.n == 0) {
    return 0;
  }
  HostArithmetic side(executor, call.scalar);
  const CopyShape shape{call.n, call.n, call.scalar};
  const Storage a = side.matrix(call.n, call.n);
  copy(call.a, a, shape, executor.threads());
  Exponential steps(side, a, call.n, call.scalar);
  copy(steps.square_up(steps.approximate()), call.c, shape, executor.threads());
  return 0;
}

}  // namespace breakeven::host
