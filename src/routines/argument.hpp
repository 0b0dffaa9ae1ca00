#pragma once

#include "basics/few.hpp"
#include "routines/call.hpp"

namespace breakeven {

/// What an argument of a Fortran routine means.
enum class Role : std::uint8_t {
  // Flags, which are characters.
  side,
  uplo,
  diag,
  transpose,  ///< N, T or C.
  adjoint,    ///< N, or T for a real type and C for a complex one.
  eigen_job,  ///< N or V, for one side's vectors or for both.
  svd_job,    ///< N, S, A or O, for one side's vectors or for both.
  balance,    ///< N, P, S or B.
  sense,      ///< Which condition numbers. Only N is routed.
  range,      ///< Which eigenvalues: A, I or V.

  size,
  block,
  coefficient,
  real_coefficient,
  operand,
  ld,
  increment,
  pivots,
  count,
  cutoff,
  form,
  value_bound,
  index_bound,
  tolerance,
  supports,
  failures,        ///< `ifail`.
  balanced_bound,  ///< `ilo` or `ihi`.
  scales,
  norm,
  conditions,
  work,
  work_length,
  info,
};

/// One list of these drives a routine's exported symbols, the drop-in's reading of a call, and the
/// host's making of one.
struct Argument {
  Role role = Role::info;
  Slot slot = Slot::both;

  bool operator==(const Argument&) const = default;

  /// Fortran passes a hidden length for each of these.
  [[nodiscard]] constexpr bool is_flag() const { return role <= Role::range; }

  /// A real routine has no `rwork`, and a complex one has its eigenvalues in one array.
  [[nodiscard]] constexpr bool is_passed_in(ScalarType scalar) const {
    return is_complex(scalar) ? slot != Slot::extra && slot != Slot::integers_if_real
                              : slot != Slot::reals;
  }
};

/// hegvx's.
inline constexpr std::size_t most_arguments = 24;

using ArgumentList = Few<Argument, most_arguments>;

constexpr std::size_t flag_count(const ArgumentList& arguments) {
  return static_cast<std::size_t>(std::ranges::count_if(arguments, &Argument::is_flag));
}

/// The words that a list is written in: {uplo, size(n), matrix(a), ld(a), info}.
namespace specs {

using enum Slot;

inline constexpr Argument side{Role::side};
inline constexpr Argument uplo{Role::uplo};
inline constexpr Argument diag{Role::diag};
inline constexpr Argument jobz{Role::eigen_job};
inline constexpr Argument jobvl{Role::eigen_job, first};
inline constexpr Argument jobvr{Role::eigen_job, second};
inline constexpr Argument balanc{Role::balance};
inline constexpr Argument sense{Role::sense};
inline constexpr Argument range{Role::range};
inline constexpr Argument pivots{Role::pivots};
inline constexpr Argument count{Role::count};
inline constexpr Argument rcond{Role::cutoff};
inline constexpr Argument itype{Role::form};
inline constexpr Argument abstol{Role::tolerance};
inline constexpr Argument isuppz{Role::supports};
inline constexpr Argument ifail{Role::failures};
inline constexpr Argument ilo{Role::balanced_bound, first};
inline constexpr Argument ihi{Role::balanced_bound, second};
inline constexpr Argument scales{Role::scales};
inline constexpr Argument abnrm{Role::norm};
inline constexpr Argument rconde{Role::conditions, first};
inline constexpr Argument rcondv{Role::conditions, second};
inline constexpr Argument nb{Role::block};
inline constexpr Argument info{Role::info};

constexpr Argument trans(Slot slot) { return {Role::transpose, slot}; }
constexpr Argument adjoint(Slot slot) { return {Role::adjoint, slot}; }
constexpr Argument job(Slot slot) { return {Role::svd_job, slot}; }
constexpr Argument size(Slot slot) { return {Role::size, slot}; }
constexpr Argument coefficient(Slot slot) { return {Role::coefficient, slot}; }
constexpr Argument real_coefficient(Slot slot) { return {Role::real_coefficient, slot}; }
constexpr Argument matrix(Slot slot) { return {Role::operand, slot}; }
constexpr Argument vector(Slot slot) { return {Role::operand, slot}; }
constexpr Argument ld(Slot slot) { return {Role::ld, slot}; }
constexpr Argument increment(Slot slot) { return {Role::increment, slot}; }
constexpr Argument value_bound(Slot slot) { return {Role::value_bound, slot}; }
constexpr Argument index_bound(Slot slot) { return {Role::index_bound, slot}; }
constexpr Argument work(Slot slot) { return {Role::work, slot}; }
constexpr Argument length(Slot slot) { return {Role::work_length, slot}; }

}  // namespace specs
}  // namespace breakeven
