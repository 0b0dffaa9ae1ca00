#pragma once

#include <breakeven/view.hpp>

#include <type_traits>

// How templates take a view, a resident matrix and an Eigen matrix alike.
namespace breakeven::detail {

template <class T>
MatrixView<T> base_view(const MatrixView<T>& view) {
  return view;
}

template <class A>
concept View = requires(const A& a) {
  base_view(a);
};

/// <breakeven/eigen/views.hpp> adds one for Eigen's types.
template <class A>
struct AdapterFor {};

template <View A>
struct AdapterFor<A> {
  using Value = std::remove_cvref_t<decltype(*base_view(std::declval<A>()).data())>;

  struct Input {
    MatrixView<const Value> given;
    [[nodiscard]] MatrixView<const Value> view() const { return given; }
  };

  static Input input(const A& a) { return {base_view(a)}; }
  static auto output(const A& a) { return base_view(a); }
};

template <class A>
using Adapter = AdapterFor<std::remove_cvref_t<A>>;

template <class A>
concept Matrix = requires {
  typename Adapter<A>::Value;
};

template <class A>
using ScalarOf = typename Adapter<A>::Value;

/// Whether any of these is Eigen's. A call on views alone belongs to the overload for views.
template <class... All>
concept HasEigen = ((Matrix<All> && !View<All>) || ...);

/// That header defines it too.
template <class T>
struct EigenMatrixOf;

}  // namespace breakeven::detail
