#pragma once

#include "routines/family.hpp"

#include <breakeven/profile.hpp>

#include <functional>
#include <span>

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

/// Those besides the square.
std::span<const Shape> shapes_of(Routine routine);

/// The key of a shape's curve in a profile: "dgemm/mk".
std::string curve_name(Family family, Shape shape);

Call shaped_call(Family family, Shape shape, Index longest);

/// The call that a sample with this much work was measured on.
Call call_with_flops(Family family, Shape shape, double work);

/// How far the measured shapes of one family were from a model that knows only squares and bytes.
/// A library may thread along one size only, or be bound by a chain of small kernels.
class ShapeCorrection {
 public:
  ShapeCorrection() = default;
  ShapeCorrection(const Curves& curves, Family family,
                  const std::function<double(const Call&)>& modelled_seconds);

  /// What to multiply the modelled time by. Shapes count as far as the call resembles them.
  [[nodiscard]] double factor(const Call& call) const;

 private:
  struct Miss {
    double log_flops;
    double log_ratio;
  };

  struct Misses {
    Shape shape;
    std::vector<Miss> samples;

    [[nodiscard]] double log_ratio_at(double log_flops) const;
  };

  std::vector<Misses> shapes_;
};

}  // namespace breakeven
