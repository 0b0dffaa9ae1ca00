#pragma once

#include "routines/names.hpp"
#include "routines/storage.hpp"

namespace breakeven {

/// How much of an orthogonal factor is wanted: min(m, n) vectors, or all.
enum class Vectors : std::uint8_t { none, thin, full };

/// An SVD and geev have both. QR's Q is the left, and other eigensolvers want both or neither.
struct WantedVectors {
  Vectors left = Vectors::thin;
  Vectors right = Vectors::thin;

  bool operator==(const WantedVectors&) const = default;
};

inline constexpr WantedVectors no_vectors{Vectors::none, Vectors::none};

/// Which eigenvalues syevr, syevx and sygvx find.
struct Spectrum {
  enum class Kind : char { all = 'A', indices = 'I', interval = 'V' };

  Kind kind = Kind::all;
  Index first = 0;  ///< Counted from zero, as is `end`.
  Index end = 0;
  double above = 0;
  double up_to = 0;
};

struct EigenParameters {
  Spectrum spectrum{};
  Index form = 1;  ///< sygvd's `itype`.
};

struct FitParameters {
  double cutoff = -1;  ///< gelsd's `rcond`, or LINPACK's `tol`.
};

struct DistanceParameters {
  Metric metric = Metric::euclidean;
  /// The n points are a's own first ones, but not its last, and there is no b. The vector c gets
  /// the distances of each of those to all the later points.
  bool is_condensed = false;
};

/// What may become of the operands that a call only reads.
enum class Inputs : std::uint8_t {
  as_lapack,   ///< Whatever the library's routine leaves there.
  kept,        ///< They stay as they are, and must be finite: the C++ API's decompositions.
  expendable,  ///< The host may work in them instead of a copy.
};

/// A place in a Call, or beside it, that an argument stands for.
enum class Slot : std::uint8_t {
  // The operands.
  a,
  b,
  c,
  tau,
  values,
  extra,
  // The sizes and coefficients.
  m,
  n,
  k,
  alpha,
  beta,
  // LAPACK's work spaces.
  scalars,
  reals,
  integers,
  integers_if_real,
  // Which of a pair: the sides of an SVD, or the ends of a range.
  first,
  second,
  both,
};

inline constexpr std::array matrices{Slot::a, Slot::b, Slot::c};
inline constexpr std::array operands{Slot::a,   Slot::b,      Slot::c,
                                     Slot::tau, Slot::values, Slot::extra};

/// The member of `owner` that is named as an operand's slot is.
template <class Owner>
constexpr auto& operand_in(Owner& owner, Slot slot) {
  return *std::array{&owner.a, &owner.b, &owner.c, &owner.tau, &owner.values, &owner.extra}
      [static_cast<std::size_t>(slot)];
}

/// One BLAS or LAPACK call in column-major terms. Every layer speaks this: the API and the
/// drop-in build it, the policy prices it, and the host and the device both run it.
///
/// Sizes and operands have BLAS's names. A solver's order is `n` and its right-hand sides `k`.
/// Eigenvectors go to c, which for a library's syev, syevd and sygvd must be a; for syevr, `k` is
/// the most that there may be. An SVD's U goes to b and its Vᴴ to c, and either may be a.
/// geev's left vectors go to b, and geqrt's triangles to c.
struct Call {
  Routine routine = Routine::gemm;
  ScalarType scalar = ScalarType::d;
  From from = From::left;
  Triangle triangle = Triangle::lower;
  Transpose trans_a = Transpose::none;
  Transpose trans_b = Transpose::none;
  Diagonal diagonal = Diagonal::stored;
  Index m = 0;
  Index n = 0;
  Index k = 0;
  std::complex<double> alpha = 1;
  std::complex<double> beta = 0;
  Storage a{};
  Storage b{};
  Storage c{};
  Storage tau{};     ///< The scalar of each reflector.
  Storage values{};  ///< Eigenvalues or singular values.
  Storage extra{};   ///< The imaginary parts of a real matrix's eigenvalues, or qrls's residuals.
  Pivots pivots{};
  Index* count = nullptr;  ///< Gets a rank, or the number of eigenvalues that were selected.
  double* norm = nullptr;  ///< Gets geevx's `abnrm` from the device.

  WantedVectors vectors{};
  EigenParameters eigen{};
  FitParameters fit{};
  Index batch = 1;  ///< The items of a batch.
  Index block = 0;  ///< geqrt's `nb`; 0 for a usual one.
  /// For a batch of LUs: whether the host would factor the transposes, or use an item's symmetry.
  bool host_factors_otherwise = false;
  /// For a product: whether the caller gets the floating-point flags that the host's BLAS raises.
  bool raises_flags = false;
  DistanceParameters distance{};
  /// What the caller's own function scans and copies on one core, if the call stays on the host.
  double detour_bytes = 0;

  Inputs inputs = Inputs::as_lapack;
  Method method = Method::any;

  constexpr Storage& operator[](Slot operand) { return operand_in(*this, operand); }
  constexpr const Storage& operator[](Slot operand) const { return operand_in(*this, operand); }

  [[nodiscard]] constexpr bool has_twin() const {
    return a.twin != nullptr || b.twin != nullptr || c.twin != nullptr;
  }
};

/// The size that `name` (m, n or k) stands for.
constexpr Index Call::*size_member(char name) {
  return name == 'm' ? &Call::m : name == 'n' ? &Call::n : &Call::k;
}

constexpr Index Call::*size_member(Slot slot) {
  return slot == Slot::m ? &Call::m : slot == Slot::n ? &Call::n : &Call::k;
}

}  // namespace breakeven
