#pragma once

#include <cstddef>
#include <cstdint>

namespace breakeven {

/// Each has a RoutineSpec, at the same place in routines.hpp's table.
enum class Routine : std::uint8_t {
  gemm,
  symm,
  hemm,
  syrk,
  herk,
  syr2k,
  her2k,
  trmm,
  trsm,
  gram,         ///< One triangle of c = op(a) diag(b) op(a)ᴴ.
  gemv,         ///< c = alpha op(a) b + beta c, where a is m x n, and b and c are vectors.
  gemm_batch,   ///< Many gemms of one shape: see batch.hpp.
  solve_batch,  ///< Many of solve_lu, likewise.
  gesv,
  getrf,
  getrs,
  getri,
  posv,
  potrf,
  potrs,
  potri,
  trtrs,
  trtri,
  solve_lu,        ///< c = op(a)⁻¹ b from the factors of a, with a and b unchanged.
  solve_cholesky,  ///< c = a⁻¹ b, with a and b unchanged.
  geqrf,
  orgqr,
  ormqr,
  qr,  ///< a = b c, with a unchanged: b has orthonormal columns and c is upper triangular.
  gels,
  gelsd,
  syev,
  syevd,
  syevr,
  sygvd,
  gesdd,
  gesvd,
  invert_batch,  ///< c = a⁻¹ for each item.
  potrf_batch,   ///< c = a's Cholesky factor, with zeros in its other triangle, for each item.
  syevd_batch,   ///< Many of syevd, with a unchanged.
  expm,          ///< c = the exponential of a, which is unchanged.
  syevx,
  sygv,
  sygvx,
  sygst,
  sytrf,
  sytrs,
  sysv,
  sytri,
  hetrf,
  hetrs,
  hesv,
  hetri,
  solve_symmetric,  ///< c = a⁻¹ b from one triangle of a, with a and b unchanged.
  solve_hermitian,
  geev,
  geevx,
  geqrt,
  geqp3,
  pivoted_qr,  ///< As qr, for the columns of a in the order that `pivots` gets.
  qrdc2,
  qrls,
  symv,
  hemv,
  trmv,  ///< b = op(a) b, for a vector b.
  trsv,
  norms,  ///< The vector c gets the Euclidean norm of each column of op(a), where a is m x n.
  sqrtm,  ///< c = the principal square root of a.
  logm,
  polar,              ///< a = b c, where b has orthonormal columns or rows, and c is semidefinite.
  sylvester,          ///< c becomes the x of a x + x b = c.
  lyapunov,           ///< a c + c aᴴ = b.
  discrete_lyapunov,  ///< a c aᴴ - c + b = 0.
  riccati,            ///< c becomes the stabilizing x of aᴴ x + x a - x b bᴴ x + c = 0.
  discrete_riccati,   ///< The same for aᴴ x (1 + b bᴴ x)⁻¹ a - x + c = 0.
  distances,          ///< c gets those between the m rows of op(a) and the n rows of op(b).
};

inline constexpr std::size_t routine_count = static_cast<std::size_t>(Routine::distances) + 1;

/// A way to run a routine on a device. Each has a MethodSpec, at the same place in methods.hpp's
/// table.
enum class Method : std::uint8_t {
  tiled,
  direct,
  batched,
  whole,
  look_ahead,
  lu,
  lu_inverse,
  lower,
  upper,
  substitution,
  triangular_inverse,
  reflectors,
  form_q,
  apply_q,
  explicit_qr,
  qr_solve,
  divide_and_conquer,
  polar,
  gesvd,
  pade,
  standard_form,
  bunch_kaufman,
  bunch_kaufman_hermitian,
  ldl,
  mirrored_lu,
  hessenberg,
  block_reflectors,
  two_pass_qr,
  linpack_qr,
  newton,
  doubling,
  differences,
  emulated,
  any,  ///< The routine's first.
};

inline constexpr std::size_t method_count = static_cast<std::size_t>(Method::any);

}  // namespace breakeven
