#pragma once

#include "host/algebra.hpp"

// Schur's form by LAPACK, and what is computed from it. Its triangle may have blocks of order 2 on
// the diagonal, if it is real.
namespace breakeven::host {

/// Thrown with the `info` for a problem that has no answer.
struct Unsolved {
  Index info;
};

/// a = vectors triangle vectorsᴴ.
struct SchurForm {
  Dense vectors;
  Dense triangle;

  /// That of a's adjoint.
  [[nodiscard]] SchurForm of_adjoint() const;
};

/// The `info` for a matrix that has no principal root or logarithm in its type, and for an equation
/// that has no one solution.
inline constexpr Index no_principal_value = -1011;
inline constexpr Index singular_equation = -1012;

/// Each function throws Unsolved.
class Schur {
 public:
  explicit Schur(SchurRoutines routines) : routines_(routines) {}

  [[nodiscard]] SchurForm form_of(const Dense& a) const { return decompose(a, false); }

  /// A basis for the eigenvalues in the left half-plane, which must be half of a's.
  [[nodiscard]] Dense stable_subspace(const Dense& a) const;

  /// The x of a x + x b = c.
  [[nodiscard]] Dense solve_sylvester(const SchurForm& a, const SchurForm& b, const Dense& c) const;

  /// Of such a triangle.
  [[nodiscard]] Dense square_root(const Dense& triangle) const;

 private:
  [[nodiscard]] SchurForm decompose(const Dense& a, bool stable_first) const;
  /// In place, for triangles. Returns whether no eigenvalue had to be perturbed.
  [[nodiscard]] bool substitute(const Dense& a, const Dense& b, const Dense& c) const;
  void take_root(const Dense& triangle) const;

  SchurRoutines routines_;
};

/// Whether no eigenvalue of such a triangle is zero, or in a real type negative, as far as
/// rounding can tell.
bool has_logarithm(const Dense& triangle);

}  // namespace breakeven::host
