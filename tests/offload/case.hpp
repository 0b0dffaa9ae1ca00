#pragma once

#include "tests/support/test_matrix.hpp"

#include <breakeven/breakeven.hpp>

#include <vector>

namespace breakeven::testing {

enum class Type : char { s = 's', d = 'd', c = 'c', z = 'z' };

/// The arguments of one call. Each routine takes those that apply to it. A solver has order `n`
/// and `k` right-hand sides.
struct Case {
  Type type = Type::d;
  Index m = 19;
  Index n = 21;
  Index k = 13;
  Number alpha{1.25, -0.5};
  Number beta{-0.75, 0.25};
  Layout a{};
  Layout b{};
  Layout c{};
  Triangle triangle = Triangle::lower;
  From from = From::left;
  Diagonal diagonal = Diagonal::stored;
  Transpose transpose = Transpose::none;
  Structure structure = Structure::general;
  bool full = false;   ///< Square orthogonal factors.
  bool padded = true;  ///< Whether the items of a batch are.
  std::optional<bool> split{};
  Mode mode = Mode::gpu;
};

inline std::ostream& operator<<(std::ostream& out, const Case& c) {
  return out << "type " << static_cast<char>(c.type) << ", m " << c.m << ", n " << c.n << ", k "
             << c.k << ", alpha " << c.alpha << ", beta " << c.beta << ", a " << c.a << ", b "
             << c.b << ", c " << c.c << ", triangle " << static_cast<char>(c.triangle) << ", from "
             << static_cast<char>(c.from) << ", diagonal " << static_cast<char>(c.diagonal)
             << ", transpose " << static_cast<char>(c.transpose) << ", "
             << "structure " << static_cast<int>(c.structure) << (c.full ? ", full" : "")
             << ", mode " << to_string(c.mode);
}

/// Calls `visit` with a value of the scalar type.
template <class Visit>
auto with_type(Type type, Visit visit) {
  switch (type) {
    case Type::s:
      return visit(float{});
    case Type::d:
      return visit(double{});
    case Type::c:
      return visit(std::complex<float>{});
    default:
      return visit(std::complex<double>{});
  }
}

/// A list of cases that grows by taking every combination.
class Cases {
 public:
  explicit Cases(const Case& first = {}) : cases_{first} {}

  template <class Value>
  [[nodiscard]] Cases each(Value Case::*member,
                           std::type_identity_t<std::initializer_list<Value>> values) const {
    Cases more;
    more.cases_.clear();
    for (Case next : cases_) {
      for (const Value& value : values) {
        next.*member = value;
        more.cases_.push_back(next);
      }
    }
    return more;
  }

  [[nodiscard]] Cases each_type() const {
    return each(&Case::type, {Type::s, Type::d, Type::c, Type::z});
  }

  [[nodiscard]] Cases each_triangle() const {
    return each(&Case::triangle, {Triangle::lower, Triangle::upper});
  }

  [[nodiscard]] Cases each_side() const { return each(&Case::from, {From::left, From::right}); }

  [[nodiscard]] Cases each_diagonal() const {
    return each(&Case::diagonal, {Diagonal::stored, Diagonal::unit});
  }

  [[nodiscard]] Cases each_structure() const {
    return each(&Case::structure, {Structure::general, Structure::positive_definite});
  }

  [[nodiscard]] Cases each_order(Layout Case::*operand) const {
    return each(operand, {by_columns, by_rows});
  }

  /// Both orders, and for the cases whose type is complex their conjugates too.
  [[nodiscard]] Cases each_view(Layout Case::*operand) const {
    Cases more =
        each(operand, {by_columns, by_rows, {Order::col_major, true}, {Order::row_major, true}});
    std::erase_if(more.cases_, [&](const Case& c) {
      return (c.*operand).conjugated && (c.type == Type::s || c.type == Type::d);
    });
    return more;
  }

  [[nodiscard]] auto begin() const { return cases_.begin(); }
  [[nodiscard]] auto end() const { return cases_.end(); }

 private:
  std::vector<Case> cases_;
};

}  // namespace breakeven::testing
