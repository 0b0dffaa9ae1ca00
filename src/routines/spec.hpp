#pragma once

#include "routines/access.hpp"
#include "routines/argument.hpp"
#include "routines/cost.hpp"
#include "routines/trials.hpp"

#include <string_view>

// The terms in which the files beside this describe each routine.
namespace breakeven {

/// String literals, without the letter of a type.
struct Names {
  constexpr Names(std::string_view real_name, std::string_view complex_name = {})
      : real(real_name), complex(complex_name.empty() ? real_name : complex_name) {}

  /// For a routine of our own that traces show as a library's.
  [[nodiscard]] constexpr Names traced_as(std::string_view name) const {
    Names names = *this;
    names.traced = name;
    return names;
  }

  std::string_view real;
  std::string_view complex;
  std::string_view traced{};
};

/// The symbols that the drop-in defines.
enum class Exports : std::uint8_t { none, fortran, fortran_and_cblas };

/// How a call is cut into transfers and kernels.
enum class Pipeline : std::uint8_t {
  product,      ///< Panels of a and b arrive in turn, and c grows from a corner.
  rank_update,  ///< The same for one triangle of c.
  panels,       ///< A square a stays on the device while panels of b pass it.
  direct,  ///< One kernel on whole operands. Products whose operands are on the device take it too.
  batch,   ///< Groups of items pass through a ring of buffers.
  solver,  ///< Everything is uploaded, computed and checked before anything is written.
  decomposition,  ///< The same, with steps that depend on what earlier ones found.
};

/// What the other layers may ask about a routine, in place of which one it is.
enum class Trait : std::uint8_t {
  sided,          ///< Its square matrix may stand on the left or on the right.
  hermitian,      ///< Its triangle mirrors by the adjoint. It has only complex types.
  real,           ///< It has only real types.
  factors_items,  ///< A batch that is not of products. It leaves its inputs unchanged.

  lu,
  cholesky,
  indefinite,  ///< Of one triangle, with Bunch and Kaufman's pivots.
  factors,
  solves,
  inverts,
  preserves_inputs,  ///< a and b stay as they are, and the solution goes to c.

  destroys_input,    ///< A library's routine spoils a, even where that is not an output.
  explicit_factors,  ///< Q and R as matrices, which the host makes from geqrf and orgqr.
  pivots_columns,
  linpack,  ///< R's own, in double precision only. It has no `info`, and LAPACK does not have it.
  least_squares,
  eigenvalues,
  nonsymmetric,  ///< Its eigenvalues are complex, and in each side's own order.
  singular_values,
  /// It finds vectors or only values, at different costs. Their signs are each side's own.
  spectral,
  vectors_replace_input,  ///< A library's routine leaves them in a.
  selects_values,         ///< It may find a part of the spectrum, of at most k values.
  divides_and_conquers,   ///< On the host, by the device's own algorithm.
};

class Traits {
 public:
  template <std::same_as<Trait>... More>
  constexpr Traits(Trait first, More... more) : bits_((bit(first) | ... | bit(more))) {}

  static constexpr Traits none() {
    Traits traits{Trait{}};
    traits.bits_ = 0;
    return traits;
  }

  [[nodiscard]] constexpr Traits with(Trait trait) const {
    Traits more = *this;
    more.bits_ |= bit(trait);
    return more;
  }

  [[nodiscard]] constexpr bool contains(Trait trait) const { return (bits_ & bit(trait)) != 0; }

 private:
  static constexpr std::uint64_t bit(Trait trait) {
    return std::uint64_t{1} << static_cast<unsigned>(trait);
  }

  std::uint64_t bits_;
};

/// The lengths of LAPACK's `work`, `rwork` and `iwork`. Doubles, because they may overflow.
struct WorkSpace {
  double scalars = 0;
  double reals = 0;
  double integers = 0;
  /// False if it depends on how the library is tuned, so that only a query tells it.
  bool is_known = true;
};

inline constexpr std::size_t most_methods = 3;

/// All that is known of a routine. No field has a default.
struct RoutineSpec {
  Given<Routine> routine;
  Names names;
  /// Fortran's list; none if BLAS and LAPACK have no such routine.
  ArgumentList arguments;
  Given<Exports> exports;
  /// Those of m, n and k that apply.
  Given<std::string_view> sizes;
  Given<Pipeline> pipeline;
  Traits traits;
  /// Why a library would refuse a call whose sizes are not negative; empty if it would not.
  std::string_view (&objection)(const Call& call);
  /// Real floating-point operations for a real type. Those of the iterative methods are the
  /// textbook's, and serve only to order calls by their cost.
  double (&flops)(const Call& call);
  Costs cost;
  /// An input that LAPACK destroys counts as only read, since nothing has to be left in it.
  Accesses (&accesses)(const Call& call);
  /// What LAPACK's manual asks for.
  WorkSpace (&work_space)(const Call& call);
  Trials trials;
  /// The first suits every call, and serves until another is measured to be faster.
  Few<Method, most_methods> methods;

  [[nodiscard]] constexpr std::string_view name() const { return names.real; }
  [[nodiscard]] constexpr bool has(Trait trait) const { return traits.contains(trait); }

  /// Whether it is LAPACK's rather than BLAS's, or made of those.
  [[nodiscard]] constexpr bool is_lapack() const {
    return pipeline == Pipeline::solver || pipeline == Pipeline::decomposition;
  }
};

namespace specs {

constexpr std::string_view no_objection(const Call& /*call*/) { return {}; }
constexpr WorkSpace no_work_space(const Call& /*call*/) { return {}; }

/// A call's sizes, for counting flops.
struct Sizes {
  constexpr explicit Sizes(const Call& call)
      : m(static_cast<double>(call.m)),
        n(static_cast<double>(call.n)),
        k(static_cast<double>(call.k)),
        least(m < n ? m : n),
        most(m < n ? n : m) {}

  double m;
  double n;
  double k;
  double least;  ///< Of m and n, as is `most`.
  double most;
};

/// (CubeThirds / 3) n³ + Squares n² k.
template <int CubeThirds, int Squares>
constexpr double square_flops(const Call& call) {
  const Sizes s(call);
  return s.n * s.n * (CubeThirds * s.n / 3 + Squares * s.k);
}

template <double (&Item)(const Call&)>
constexpr double batch_flops(const Call& call) {
  return Item(call) * static_cast<double>(call.batch);
}

constexpr WorkSpace column_of_work(const Call& call) { return {Sizes(call).n}; }

}  // namespace specs
}  // namespace breakeven
