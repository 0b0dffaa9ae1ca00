#pragma once

#include "routines/call.hpp"

namespace breakeven {

/// Whether an operand's elements have the call's type, or that of its real part.
enum class Element : std::uint8_t { scalar, real };

/// The shape of one operand, and what a call does to it.
struct Access {
  Index rows = 0;
  Index cols = 0;
  Part part = Part::full;
  bool read = false;
  bool written = false;
  Element element = Element::scalar;

  [[nodiscard]] constexpr bool used() const { return read || written; }

  [[nodiscard]] constexpr double elements() const {
    const auto height = static_cast<double>(rows);
    return part == Part::full ? height * static_cast<double>(cols) : height * (height + 1) / 2;
  }

  [[nodiscard]] constexpr ScalarType type_in(ScalarType call) const {
    return element == Element::real ? real_type(call) : call;
  }
};

/// One for each of a call's operands. Those that it does not have are not used().
struct Accesses {
  Access a{};
  Access b{};
  Access c{};
  Access tau{};
  Access values{};
  Access extra{};

  constexpr const Access& operator[](Slot operand) const { return operand_in(*this, operand); }

  [[nodiscard]] constexpr std::array<Access, 3> of_matrices() const { return {a, b, c}; }
};

namespace specs {

/// A matrix that is rows x cols once `op` is applied.
constexpr Access input(Index rows, Index cols, Transpose op = Transpose::none) {
  return op == Transpose::none ? Access{rows, cols, Part::full, true, false}
                               : Access{cols, rows, Part::full, true, false};
}

constexpr Access triangle(Index order, const Call& call) {
  return {order, order, part_of(call.triangle), true, false};
}

constexpr Access overwritten(Access access, bool read = true) {
  return {access.rows, access.cols, access.part, read, true};
}

constexpr Access output(Index rows, Index cols) {
  return rows == 0 || cols == 0 ? Access{} : overwritten(input(rows, cols), false);
}

constexpr Access real_output(Index rows) {
  Access access = output(rows, 1);
  access.element = Element::real;
  return access;
}

}  // namespace specs
}  // namespace breakeven
