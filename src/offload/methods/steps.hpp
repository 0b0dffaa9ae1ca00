#pragma once

#include "offload/methods/workbench.hpp"

// The device's linear algebra, in the terms that the decompositions are written in.
namespace breakeven::offload {

/// Throws Unusual if the squares of numbers of this size lose accuracy. LAPACK scales such a
/// matrix, and cuSOLVER does not say that it does.
void require_moderate(double magnitude, ScalarType scalar);

/// A call's m x n matrix a, or its adjoint if that is the one with more rows.
DeviceMatrix load_tall(Workbench& bench, const Call& call);

/// A new matrix that holds op(matrix).
DeviceMatrix copy_of(Workbench& bench, const DeviceMatrix& matrix, Transpose op = Transpose::none);

/// op(a) b, as a new matrix.
DeviceMatrix product(Workbench& bench, const DeviceMatrix& a, Transpose op, const DeviceMatrix& b);

/// The same for the Hermitian matrix that has this triangle.
DeviceMatrix product(Workbench& bench, const DeviceMatrix& a, Triangle triangle,
                     const DeviceMatrix& b);

struct Triangular {
  DeviceMatrix matrix;
  Triangle triangle = Triangle::upper;
  Transpose op = Transpose::none;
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

/// Throws Unusual if a column, once reflected, was so short that its length may have underflowed.
void require_long_columns(Workbench& bench, const Reflectors& qr);

/// R with zeros below it, as a new matrix of this many rows.
DeviceMatrix upper_factor(Workbench& bench, const Reflectors& qr, Index rows);

/// Replaces the reflectors with the first `cols` columns of Q.
DeviceMatrix form_q(Workbench& bench, const Reflectors& qr, Index cols);

void apply_q(Workbench& bench, const Reflectors& qr, Transpose op, const DeviceMatrix& c,
             From from = From::left);

}  // namespace breakeven::offload
