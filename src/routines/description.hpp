#pragma once

#include "routines/call.hpp"

#include <array>
#include <string_view>

// The terms in which routines.hpp describes an operation.
namespace breakeven {

/// The shape of one operand as it is stored, and what a call does to it.
struct Access {
  Index rows = 0;
  Index cols = 0;
  Part part = Part::full;
  bool read = false;
  bool written = false;

  [[nodiscard]] constexpr bool used() const { return read || written; }

  [[nodiscard]] constexpr double elements() const {
    const auto height = static_cast<double>(rows);
    return part == Part::full ? height * static_cast<double>(cols) : height * (height + 1) / 2;
  }
};

/// For a, b and c.
using Accesses = std::array<Access, 3>;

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

/// Which of those it is. Routines that differ only in the host's algorithm are of one kind.
enum class Decomposition : std::uint8_t {
  none,
  reflectors,
  form_q,
  apply_q,
  explicit_qr,
  least_squares,
  minimum_norm,
  eigen,
  svd,
};

enum class Factor : std::uint8_t { none, lu, cholesky };

/// What a solver does with its factors.
enum Stages : std::uint8_t { factors = 1, solves = 2, inverts = 4 };

struct Description {
  std::string_view name;
  /// The Fortran argument list, a character each; empty if BLAS and LAPACK have no such routine.
  /// m n k: sizes. A B C: matrices. a b c: their leading dimensions. S side, U uplo, T and t the
  /// transposes of a and b, D diag. x alpha and y beta, or X and Y where they are real.
  /// 1: a vector's increment. P pivots, H tau, V values, N the rank or the number of values, e
  /// rcond, F itype. J an eigensolver's jobz, K gesdd's, E jobu, O jobvt. G range, l u its bounds
  /// as values, i f as indices, o abstol, Q isuppz. W R Z work space (the call's type, real,
  /// integer), w r z their lengths; a real routine has no R or r. I info.
  std::string_view arguments;
  /// Those of m, n and k that apply.
  std::string_view sizes;
  Pipeline pipeline;
  /// Real floating-point operations for a real type.
  double (*flops)(const Call& call);
  Accesses (*accesses)(const Call& call);
  Factor factor = Factor::none;
  int stages = 0;
  bool complex_only = false;
  Decomposition decomposition = Decomposition::none;
  std::string_view complex_name{};  ///< If it differs.

  [[nodiscard]] constexpr bool takes(char argument) const {
    return arguments.find(argument) != std::string_view::npos;
  }
  [[nodiscard]] constexpr bool does(Stages stage) const { return (stages & stage) != 0; }

  /// Whether it is LAPACK's rather than BLAS's, or made of those.
  [[nodiscard]] constexpr bool is_lapack() const {
    return pipeline == Pipeline::solver || pipeline == Pipeline::decomposition;
  }

  [[nodiscard]] constexpr bool is_spectral() const {
    return decomposition == Decomposition::eigen || decomposition == Decomposition::svd;
  }

  [[nodiscard]] constexpr bool fits_least_squares() const {
    return decomposition == Decomposition::least_squares ||
           decomposition == Decomposition::minimum_norm;
  }

  [[nodiscard]] constexpr bool values_only() const { return name.ends_with(values_suffix); }

  /// Whether each of `arguments` is a letter that this kind of routine may have.
  [[nodiscard]] constexpr bool has_known_arguments() const {
    constexpr std::string_view of_blas = "mnkABCabcSUTtDxyXY1";
    constexpr std::string_view of_lapack = "mnkABCabcSUTDPHVNeFJKEOGluifoQWRZwrzI";
    return arguments.find_first_not_of(is_lapack() ? of_lapack : of_blas) == std::string_view::npos;
  }

  static constexpr std::string_view values_suffix = "_values";
};

namespace descriptions {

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

}  // namespace descriptions
}  // namespace breakeven
