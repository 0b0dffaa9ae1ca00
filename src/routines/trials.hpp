#pragma once

#include "basics/few.hpp"
#include "routines/call.hpp"

#include <string_view>

// How a routine is measured and checked.
namespace breakeven {

/// Proportions at which a routine is measured. It names the sizes that are `aspect` times as long
/// as the others, such as "mk". Empty for the call that square_call() gives.
using Shape = std::string_view;

inline constexpr Index aspect = 16;
/// Solves have other code for a single right-hand side.
inline constexpr Shape one_column = "vector";
/// `aspect` times as tall again as "m", as the data matrices of statistics are.
inline constexpr Shape very_tall = "tall";
/// A square Cholesky in the upper triangle, for which libraries have code of another speed.
inline constexpr Shape upper_triangle = "upper";

using Shapes = Few<Shape, 6>;

/// What makes a call resemble a shape.
enum class Likeness : std::uint8_t {
  proportions,  ///< The ratios of all its sizes.
  rectangle,    ///< Those of the one matrix that it decomposes.
  system,       ///< How many right-hand sides share a factorization.
};

/// What an input holds.
enum class Fill : std::uint8_t {
  random,       ///< So that LU pivots, and a spectrum is spread.
  dominant,     ///< A large diagonal: positive definite, or a well-conditioned factor.
  contracting,  ///< A quarter of that, so that its powers vanish.
  real,         ///< Random, with no imaginary part.
  shifted,      ///< Random, and on request shifted away from singular.
  /// Each column is a well-conditioned matrix that still interchanges rows at every step. Among a
  /// batch's thousand random ones, some are too ill-conditioned for two right solutions to agree.
  pivoting_items,
  dominant_items,  ///< Each column is a dominant matrix.
};

/// What two right results agree on. Eigenvectors, singular vectors and the basis of a residual are
/// each side's own choice.
enum class Comparison : std::uint8_t { outputs, values, unordered_values, solution };

struct Trials {
  Shapes shapes;  ///< Besides the square.
  Given<Likeness> likeness;
  Given<Fill> a;
  Given<Fill> b;
  Given<Comparison> comparison;
};

namespace specs {

/// The usual trials, where every output is compared.
constexpr Trials by_proportions(Shapes shapes, Fill of_a, Fill of_b = Fill::random) {
  return {shapes, Likeness::proportions, of_a, of_b, Comparison::outputs};
}

}  // namespace specs
}  // namespace breakeven
