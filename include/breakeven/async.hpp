#pragma once

#include <breakeven/detail/adapter.hpp>
#include <breakeven/products.hpp>
#include <breakeven/resident.hpp>
#include <breakeven/solve.hpp>

#include <memory>

// Asynchronous calls run on the library's own threads, so that one call's transfers overlap
// another's kernels. Every operation, asynchronous or not, first waits for the earlier asynchronous
// calls that write memory which it uses, or read memory which it writes. That holds across threads
// and Contexts.
namespace breakeven {

namespace detail {
struct Task;
}

/// A handle to the result of an asynchronous call. Destroying it or assigning to it blocks until
/// that call has ended, and discards any error. A future that was default-constructed or moved from
/// is empty.
class BREAKEVEN_API Future {
 public:
  Future() = default;
  explicit Future(std::shared_ptr<detail::Task> task) : task_(std::move(task)) {}
  Future(Future&&) noexcept = default;
  Future& operator=(Future&& other) noexcept;
  ~Future();

  /// Returns whether wait() would return at once, which it does for an empty future.
  [[nodiscard]] bool ready() const;
  /// Blocks until the call has ended. It does not throw the call's error; get() does.
  void wait() const;

  /// Blocks until the call has ended, and returns its Decision or throws what it threw. It may be
  /// called again. Throws InvalidArgument if the future is empty, and Error in the child of a fork
  /// that happened before the call ended.
  ///
  /// A call that reads the output of a failed one does not run, and fails with the same error. That
  /// no longer applies to calls made after get() was called on the failed one, its future was
  /// destroyed, or another call overwrote that output.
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

/// Queues a gemm and returns its future, blocking first if 1000 calls are pending. Future::get()
/// throws the call's errors, InvalidArgument included. The call may outlive the Context.
///
/// The operands are views, resident matrices or Eigen matrices. Until the future is ready they must
/// stay valid, and the program must not itself change an input or touch the output. A temporary
/// matrix does not compile, but a block or transpose of one does, and dangles.
template <detail::LastingOperand A, detail::LastingOperand B, detail::LastingOperand C>
[[nodiscard]] Future gemm_async(Context& ctx, detail::ElementOf<C> alpha, A&& a, B&& b,
                                detail::ElementOf<C> beta, C&& c, const GemmOptions& options = {}) {
  using T = detail::ElementOf<C>;
  static_assert(Scalar<T>, "the output must be writable");
  return detail::gemm_async(ctx, alpha, InputView<T>(detail::Lasting<A>::view(a)),
                            InputView<T>(detail::Lasting<B>::view(b)), beta,
                            detail::Lasting<C>::view(c), options);
}

/// Queues a solve of a x = b and returns its future, on the same terms as gemm_async.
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
