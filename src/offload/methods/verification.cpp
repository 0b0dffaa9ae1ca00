#include "offload/methods/verification.hpp"

#include "offload/methods/steps.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>

namespace breakeven::offload {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// |x - y| / (scale |probes|), in the Frobenius norm.
double distance(const Numbers& x, const Numbers& y, double scale, const Probes& probes) {
  double difference = 0;
  double length = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    difference += std::norm((x[i] - y[i]) / scale);
    length += std::norm(probes.numbers[i]);
  }
  return std::isnan(difference) ? infinity : std::sqrt(difference / length);
}

double round_trip_error(Workbench& bench, const DeviceMatrix& q, const Probes& probes) {
  const DeviceMatrix halfway = product(bench, q, Transpose::none, probes.vectors);
  return distance(bench.read(product(bench, q, Transpose::adjoint, halfway)), probes.numbers, 1,
                  probes);
}

/// Roughly, and zero only for a row of zeros.
std::vector<double> row_lengths(Workbench& bench, const DeviceMatrix& a, Transpose op) {
  const Probes probes(bench, op == Transpose::none ? a.cols : a.rows);
  const DeviceMatrix image = product(bench, a, op, probes.vectors);
  const Numbers numbers = bench.read(image);
  std::vector<double> lengths(static_cast<std::size_t>(image.rows));
  for (Index i = 0; i < image.rows; ++i) {
    for (Index j = 0; j < probe_count; ++j) {
      const std::complex<double> number = numbers[i + j * image.rows];
      lengths[i] += std::abs(number.real()) + std::abs(number.imag());
    }
  }
  return lengths;
}

/// In the Frobenius norm, with no overflow.
long double length_of(const Numbers& numbers) {
  long double squares = 0;
  for (const std::complex<long double> number : numbers) {
    squares += number.real() * number.real() + number.imag() * number.imag();
  }
  return std::sqrt(squares);
}

}  // namespace

double grading_of_rows(Workbench& bench, const DeviceMatrix& a, Transpose op) {
  double shortest = infinity;
  double longest = 0;
  for (const double length : row_lengths(bench, a, op)) {
    longest = std::max(longest, length);
    shortest = length > 0 ? std::min(shortest, length) : shortest;
  }
  constexpr double steepest = 1e3;
  return longest / shortest / steepest;
}

Numbers probe_numbers(Index length, Index count) {
  Numbers numbers(static_cast<std::size_t>(length * count));
  std::mt19937 engine(static_cast<std::uint32_t>(length));
  std::uniform_real_distribution<float> uniform(-1, 1);
  std::ranges::generate(numbers, [&] { return uniform(engine); });
  return numbers;
}

Probes::Probes(Workbench& bench, Index length)
    : numbers(probe_numbers(length)), vectors(bench.matrix(length, probe_count)) {
  bench.write(numbers, vectors);
}

double rounding_error(ScalarType scalar, Index order) {
  return epsilon(scalar) * (20 + 4 * std::sqrt(static_cast<double>(order)));
}

double elimination_error(ScalarType scalar, Index order) {
  return rounding_error(scalar, order) + 3 * epsilon(scalar) * static_cast<double>(order);
}

void require_plausible(double error, ScalarType scalar, Index order) {
  if (error > 8 * rounding_error(scalar, order)) {
    throw Unusual{Redo::inaccurate_result};
  }
}

std::vector<double> read_values(Workbench& bench, const DeviceMatrix& values) {
  std::vector<double> result;
  for (const std::complex<double> value : bench.read(values)) {
    if (!std::isfinite(value.real())) {
      throw Unusual{Redo::non_finite_result};
    }
    result.push_back(value.real());
  }
  return result;
}

double error_of(Workbench& bench, const Claim& claim, const Probes& probes,
                const DeviceMatrix& image) {
  double error = round_trip_error(bench, claim.u, probes);
  if (claim.u.storage.data != claim.v_stored.storage.data) {
    error = std::max(error, round_trip_error(bench, claim.v_stored, probes));
  }
  Numbers expected = bench.read(product(bench, claim.v_stored, claim.op, probes.vectors));
  for (std::size_t i = 0; i < expected.size(); ++i) {
    expected[i] *= claim.values[i % claim.values.size()];
  }
  const double norm = std::max(std::abs(claim.values.front()), std::abs(claim.values.back()));
  const Numbers found = bench.read(product(bench, claim.u, Transpose::adjoint, image));
  return std::max(error, distance(found, expected, norm, probes));
}

void require_left_inverse(Workbench& bench, const DeviceMatrix& x, const Probes& probes,
                          const DeviceMatrix& image) {
  Numbers residual = bench.read(product(bench, x, Transpose::none, image));
  std::ranges::transform(residual, probes.numbers, residual.begin(), std::minus{});
  const long double norms =
      length_of(bench.read(product(bench, x, Transpose::none, probes.vectors))) *
      length_of(bench.read(image)) / length_of(probes.numbers);
  if (!std::isfinite(norms) ||
      !(length_of(residual) <= elimination_error(x.scalar, x.rows) * norms)) {
    throw Unusual{Redo::inaccurate_result};
  }
}

void require_same_image(Workbench& bench, const DeviceMatrix& a, const Probes& probes,
                        const DeviceMatrix& image) {
  const Numbers found = bench.read(product(bench, a, Transpose::none, probes.vectors));
  require_plausible(distance(found, bench.read(image), 1, probes), a.scalar, a.rows);
}

DeviceMatrix exponential_image(Workbench& bench, const DeviceMatrix& a, double scale,
                               const DeviceMatrix& vectors) {
  constexpr int last_power = 28;  // The next is under a rounding in FP64.
  DeviceMatrix sum = copy_of(bench, vectors);
  DeviceMatrix next = bench.matrix(vectors.rows, vectors.cols);
  for (int power = last_power; power > 0; --power) {
    bench.copy(vectors, next);
    multiply_into(bench, {a}, {sum}, next, 1, scale / power);
    std::swap(sum, next);
  }
  return sum;
}

double orthonormality_error(Workbench& bench, const DeviceMatrix& q) {
  return round_trip_error(bench, q, Probes(bench, q.cols));
}

// A whole product for its diagonal is wasteful, but takes a hundredth of the time of an SVD.
double frobenius_norm(Workbench& bench, const DeviceMatrix& a) {
  const Numbers squares = bench.read(product(bench, a, Transpose::adjoint, a).diagonal());
  return std::sqrt(std::reduce(squares.begin(), squares.end()).real());
}

bool is_graded(Workbench& bench, const DeviceMatrix& a) {
  return grading_of_rows(bench, a, Transpose::adjoint) > 1 || grading_of_rows(bench, a) > 1;
}

bool has_empty_line(Workbench& bench, const DeviceMatrix& a) {
  return std::ranges::any_of(std::array{Transpose::none, Transpose::adjoint}, [&](Transpose op) {
    return std::ranges::count(row_lengths(bench, a, op), 0.0) > 0;
  });
}

}  // namespace breakeven::offload
