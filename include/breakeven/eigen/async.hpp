#pragma once

#include <breakeven/async.hpp>
#include <breakeven/eigen/views.hpp>

namespace breakeven::detail {

/// Whether an Eigen type may hold its own elements. A const Ref does if it had to evaluate.
template <class E>
inline constexpr bool may_own = std::is_base_of_v<Eigen::PlainObjectBase<E>, E>;

template <class E, int Options, class Stride>
inline constexpr bool may_own<Eigen::Ref<const E, Options, Stride>> = true;

/// A named matrix, or a Map, block or transpose of one.
template <EigenMatrix A>
requires(has_storage<A> &&
         (std::is_lvalue_reference_v<A> || !may_own<std::remove_cv_t<A>>)) struct Lasting<A> {
  static auto view(A& a) { return breakeven::view(a); }
};

}  // namespace breakeven::detail
