#pragma once

#include <breakeven/products.hpp>
#include <breakeven/resident.hpp>
#include <breakeven/solve.hpp>

#include <memory>

// Calls that run behind the caller, so that one's transfers overlap another's kernels. A call, of
// any kind, waits for the earlier asynchronous ones that write what it uses or read what it writes.
namespace breakeven {

namespace detail {
struct Task;
}

/// The end of an asynchronous call. Destroying it waits for that, and drops any error.
class BREAKEVEN_API Future {
 public:
  Future() = default;
  explicit Future(std::shared_ptr<detail::Task> task) : task_(std::move(task)) {}
  Future(Future&&) noexcept = default;
  Future& operator=(Future&& other) noexcept;
  ~Future();

  /// Whether wait() would return at once.
  [[nodiscard]] bool ready() const;
  void wait() const;

  /// Waits, and throws whatever the call threw. A call whose input was to come from one that failed
  /// throws the same error, unless that one's future had been consulted before it was made.
  Decision get();

 private:
  std::shared_ptr<detail::Task> task_;
};

namespace detail {
BREAKEVEN_API Future gemm_async(Context& ctx, Number alpha, Operand a, Operand b, Number beta,
                                Operand c, const GemmOptions& options);
BREAKEVEN_API Future solve_async(Context& ctx, Operand a, Operand b, Operand x,
                                 const SolveOptions& options);

/// Gives `view()` for an argument whose elements outlast the expression that it is passed in. `A`
/// is a reference for an lvalue.
template <class A>
struct Lasting {};

template <class T>
MatrixView<T> base_view(const MatrixView<T>& view) {
  return view;
}

template <class A>
requires requires(A a) {
  base_view(a);
} &&(std::is_lvalue_reference_v<A> ||
     std::same_as<std::remove_cv_t<A>, decltype(base_view(std::declval<A>()))>)struct Lasting<A> {
  static auto view(const A& a) { return base_view(a); }
};

template <class A>
concept LastingOperand = requires(A a) {
  Lasting<A>::view(a);
};

template <class A>
using ElementOf = std::remove_pointer_t<decltype(Lasting<A>::view(std::declval<A&>()).data())>;
}  // namespace detail

/// As gemm. The operands are views, resident matrices or Eigen matrices, and must stay valid until
/// the future is ready; a temporary matrix does not compile.
template <detail::LastingOperand A, detail::LastingOperand B, detail::LastingOperand C>
[[nodiscard]] Future gemm_async(Context& ctx, detail::ElementOf<C> alpha, A&& a, B&& b,
                                detail::ElementOf<C> beta, C&& c, const GemmOptions& options = {}) {
  using T = detail::ElementOf<C>;
  static_assert(Scalar<T>, "the output must be writable");
  return detail::gemm_async(ctx, alpha, InputView<T>(detail::Lasting<A>::view(a)),
                            InputView<T>(detail::Lasting<B>::view(b)), beta,
                            detail::Lasting<C>::view(c), options);
}

/// As solve, likewise.
template <detail::LastingOperand A, detail::LastingOperand B, detail::LastingOperand X>
[[nodiscard]] Future solve_async(Context& ctx, A&& a, B&& b, X&& x,
                                 const SolveOptions& options = {}) {
  using T = detail::ElementOf<X>;
  static_assert(Scalar<T>, "the output must be writable");
  return detail::solve_async(ctx, InputView<T>(detail::Lasting<A>::view(a)),
                             InputView<T>(detail::Lasting<B>::view(b)), detail::Lasting<X>::view(x),
                             options);
}

}  // namespace breakeven
