#pragma once

#include "routines/family.hpp"
#include "routines/methods.hpp"

#include <breakeven/profile.hpp>

#include <functional>
#include <span>

namespace breakeven {

/// Those besides the square.
std::span<const Shape> shapes_of(Family family);

/// The key of a shape's curve in a profile: "dgemm/mk".
std::string curve_name(Family family, Shape shape);

/// That of a method other than the routine's first: "dgesdd:gesvd".
std::string curve_name(Family family, Method method);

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
