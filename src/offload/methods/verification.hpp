#pragma once

#include "offload/methods/workbench.hpp"

// Checks of a decomposition that cost a few matrix-vector products.
namespace breakeven::offload {

inline constexpr Index probe_count = 4;

/// Fixed, random vectors of this length, one after another. Every type holds them exactly.
Numbers probe_numbers(Index length, Index count = probe_count);

/// A few of those. What a matrix does to them shows any error that matters.
struct Probes {
  Probes(Workbench& bench, Index length);

  Numbers numbers;
  DeviceMatrix vectors;
};

/// The error of a backward-stable decomposition of this order, relative to the matrix's norm.
double rounding_error(ScalarType scalar, Index order);

/// The same for an elimination with pivots, whose elements grow. On a random matrix, LAPACK's LU
/// and LDL reach about half of it.
double elimination_error(ScalarType scalar, Index order);

/// Throws Unusual if `error` is far beyond rounding_error().
void require_plausible(double error, ScalarType scalar, Index order);

/// Throws Unusual if any is not finite.
std::vector<double> read_values(Workbench& bench, const DeviceMatrix& values);

/// The claim that a square a = u diag(values) vᴴ, where op(v_stored) is vᴴ.
struct Claim {
  DeviceMatrix u;
  const std::vector<double>& values;
  DeviceMatrix v_stored;
  Transpose op;
};

/// The larger of the relative residual and the loss of orthonormality, given `image` = a probes.
/// Infinite if anything is not finite.
double error_of(Workbench& bench, const Claim& claim, const Probes& probes,
                const DeviceMatrix& image);

/// Throws Unusual unless x a is the identity to within rounding of both norms, as it is for
/// LAPACK's inverses. `image` is a times the probes.
void require_left_inverse(Workbench& bench, const DeviceMatrix& x, const Probes& probes,
                          const DeviceMatrix& image);

/// Throws Unusual unless a square matrix, of a norm not far from 1, takes the probes to `image`.
void require_same_image(Workbench& bench, const DeviceMatrix& a, const Probes& probes,
                        const DeviceMatrix& image);

/// exp(scale a) times some vectors, by Taylor's series. It is accurate up to a norm of 3.
DeviceMatrix exponential_image(Workbench& bench, const DeviceMatrix& a, double scale,
                               const DeviceMatrix& vectors);

/// The loss of orthonormality among the columns.
double orthonormality_error(Workbench& bench, const DeviceMatrix& q);

double frobenius_norm(Workbench& bench, const DeviceMatrix& a);

/// How far the lengths of the rows of op(a) that are not zero differ. It exceeds 1 from three
/// orders of magnitude, which chance does not explain.
double grading_of_rows(Workbench& bench, const DeviceMatrix& a, Transpose op = Transpose::none);

/// Whether the rows or the columns differ that much.
bool is_graded(Workbench& bench, const DeviceMatrix& a);

/// Whether some row or column is zero.
bool has_empty_line(Workbench& bench, const DeviceMatrix& a);

}  // namespace breakeven::offload
