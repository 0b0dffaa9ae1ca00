#pragma once

#include "offload/methods/workbench.hpp"

// The device's linear algebra, in the terms that the decompositions are written in.
namespace breakeven::offload {

/// Throws Unusual if the squares of numbers of this size lose accuracy. LAPACK scales such a
/// matrix, and cuSOLVER does not say that it does.
void require_moderate(double magnitude, ScalarType scalar);

/// A call's m x n matrix a, or its adjoint if that is the one with more rows.
DeviceMatrix load_tall(Workbench& bench, const Call& call);

struct LoadedTriangle {
  DeviceMatrix matrix;
  double largest_magnitude;
};

/// The call's triangle of a square operand, with zeros in the other. If that mirrors by the
/// adjoint, the imaginary part of the diagonal is dropped, as LAPACK ignores it.
LoadedTriangle load_triangle(Workbench& bench, const Call& call, Storage from,
                             Transpose mirror = Transpose::adjoint);

/// The whole of such a matrix, as a new one.
DeviceMatrix mirrored(Workbench& bench, const DeviceMatrix& triangle, Transpose mirror);

DeviceMatrix diagonal_matrix(Workbench& bench, const Numbers& diagonal);
DeviceMatrix tridiagonal_matrix(Workbench& bench, const Numbers& below, const Numbers& diagonal,
                                const Numbers& above);

/// A new matrix that holds op(matrix).
DeviceMatrix copy_of(Workbench& bench, const DeviceMatrix& matrix, Transpose op = Transpose::none);

struct Term {
  DeviceMatrix matrix;
  Transpose op = Transpose::none;
};

/// c = alpha a b + beta c.
void multiply_into(Workbench& bench, const Term& a, const Term& b, const DeviceMatrix& c,
                   double beta = 0, double alpha = 1);

/// op(a) b, as a new matrix.
DeviceMatrix product(Workbench& bench, const DeviceMatrix& a, Transpose op, const DeviceMatrix& b);

/// The same for the Hermitian matrix that has this triangle.
DeviceMatrix product(Workbench& bench, const DeviceMatrix& a, Triangle triangle,
                     const DeviceMatrix& b);

struct Triangular {
  DeviceMatrix matrix;
  Triangle triangle = Triangle::upper;
  Transpose op = Transpose::none;
  Diagonal diagonal = Diagonal::stored;
};

/// Multiplies (trmm) or divides (trsm) b in place.
void apply(Workbench& bench, Routine routine, const Triangular& factor, const DeviceMatrix& b,
           From from = From::left);

/// A QR factorization in LAPACK's form.
struct Reflectors {
  DeviceMatrix factors;
  DeviceMatrix tau;
};

/// Factors whole columns in place. Throws Unusual if that fails.
Reflectors factor_qr(Workbench& bench, const DeviceMatrix& a);

/// Factors a call's matrix in `room`, with its columns in geqp3's order, and delivers that order.
Reflectors factor_with_pivots(Workbench& bench, const Call& call, const DeviceMatrix& room);

/// Throws Unusual if a column, once reflected, was so short that its length may have underflowed.
void require_long_columns(Workbench& bench, const Reflectors& qr);

/// R with zeros below it, as a new matrix of this many rows.
DeviceMatrix upper_factor(Workbench& bench, const Reflectors& qr, Index rows);

/// Replaces the reflectors with the first `cols` columns of Q.
DeviceMatrix form_q(Workbench& bench, const Reflectors& qr, Index cols);

void apply_q(Workbench& bench, const Reflectors& qr, Transpose op, const DeviceMatrix& c,
             From from = From::left);

}  // namespace breakeven::offload
