#pragma once

#include "routines/routines.hpp"

#include <climits>
#include <compare>

// The faults that NVIDIA's release notes list for the calls that we make, by the version of the
// library that is loaded. It needs no toolkit, so that tests can pose any release and card.
namespace breakeven::cuda {

struct Version {
  int major = 0;
  int minor = 0;
  int patch = 0;

  auto operator<=>(const Version&) const = default;
};

/// The libraries' own versions, not the toolkit's: CUDA 13.0 update 2 has cuBLAS 13.1.0.
struct Installation {
  Version cublas;
  Version cusolver;
  int capability = 0;  ///< 90 for compute capability 9.0.
  int cluster = 0;     ///< The most blocks in a cluster of our LU; 0 if the card has none.
};

enum class Remedy : std::uint8_t {
  in_parts,       ///< The call is cut into blocks that are not affected.
  one_at_a_time,  ///< No two threads are in the library at once.
  host,
  native,  ///< No emulation.
  trial,   ///< No fault is known, but the method is first tried on hard inputs.
};

struct Fault {
  Version Installation::*library;
  Version first;
  Version mended;
  bool (*is_on_card)(int capability);
  bool (*reaches)(const Call& call);
  Remedy remedy;

  [[nodiscard]] constexpr bool is_in(const Installation& loaded) const {
    return first <= loaded.*library && loaded.*library < mended && is_on_card(loaded.capability);
  }
};

namespace faults {

constexpr auto cublas = &Installation::cublas;
constexpr auto cusolver = &Installation::cusolver;
constexpr Version always{};
constexpr Version never{INT_MAX};

constexpr bool any_card(int /*capability*/) { return true; }
constexpr bool hopper(int capability) { return capability == 90; }
constexpr bool blackwell(int capability) { return capability >= 100; }
constexpr bool tensor_memory(int capability) { return capability >= 100 && capability < 120; }
constexpr bool capability_12(int capability) { return capability / 10 == 12; }
constexpr bool ada_or_12(int capability) { return capability == 89 || capability_12(capability); }

constexpr bool is_huge_lu(const Call& call) {
  const Access a = accesses(call).a;
  return has(call, Trait::lu) && a.elements() > INT_MAX;
}

/// A gemm's pipeline adds panel to panel, so it has a beta even if the caller has none.
constexpr bool is_long_transposed_gemv(const Call& call) {
  constexpr Index longest = 3145680;
  if (call.routine == Routine::gemv) {
    return call.trans_a != Transpose::none && call.n > longest && call.beta != 0.0;
  }
  return (call.routine == Routine::gemm || call.routine == Routine::gemm_batch) &&
         std::min(call.m, call.n) == 1 && std::max(call.m, call.n) > longest;
}

constexpr bool is_huge_transposed_gemv(const Call& call) {
  return call.routine == Routine::gemv && call.trans_a != Transpose::none &&
         (call.n > INT_MAX ||
          (call.scalar == ScalarType::z && accesses(call).a.elements() > INT_MAX));
}

constexpr bool shares_a_factor(const Call& call) {
  return call.routine == Routine::gemm_batch && (call.a.ld == 0 || call.b.ld == 0);
}

/// Any of them, since the last panel may be of one row.
constexpr bool has_right_ztrmm(const Call& call) {
  const bool reduces_by_it = call.eigen.form != 1 && call.n == 1;
  return call.scalar == ScalarType::z &&
         (reduces_by_it || (call.routine == Routine::trmm && call.from == From::right));
}

constexpr bool is_single_gram(const Call& call) {
  return call.routine == Routine::gram && call.scalar == ScalarType::s;
}

constexpr bool is_blas(const Call& call) { return !spec_of(call).is_lapack(); }

constexpr bool is_emulated(const Call& call) { return call.method == Method::emulated; }

constexpr bool has_hetrf(const Call& call) {
  return call.method == Method::bunch_kaufman_hermitian;
}

constexpr bool is_geev(const Call& call) { return call.routine == Routine::geev; }

// clang-format off
inline constexpr std::array<Fault, 11> table{{
  // Xgetrf's pivoting overflows past 2³¹ elements. Mended in CUDA 13.4 update 1.
  {cusolver, always,     {12, 3, 4}, any_card,      is_huge_lu,              Remedy::in_parts},
  // Wrong results, from CUDA 13.3 update 1. A patch mends it, but no toolkit's notes say so.
  {cublas,   {13, 6, 0}, never,      capability_12, is_long_transposed_gemv, Remedy::host},
  // Its indices overflow. Mended in CUDA 13.4.
  {cublas,   always,     {13, 7, 0}, any_card,      is_huge_transposed_gemv, Remedy::host},
  // A batch with a stride of 0 reads out of bounds, from CUDA 13.0 update 2 to 13.3 update 1.
  {cublas,   {13, 1, 0}, {13, 6, 1}, capability_12, shares_a_factor,         Remedy::host},
  // Wrong for one row. Patches mend it in several releases, the last of them CUDA 13.1's.
  {cublas,   always,     {13, 2, 2}, ada_or_12,     has_right_ztrmm,         Remedy::host},
  // Ssyrkx is wrong when beta is 0. Mended in CUDA 13.0 update 1.
  {cublas,   always,     {13, 0, 2}, blackwell,     is_single_gram,          Remedy::host},
  // symm and hemm race with another thread's gemm. Mended in CUDA 12.5 update 1.
  {cublas,   always,     {12, 5, 3}, hopper,        is_blas,                 Remedy::one_at_a_time},
  // Xgeev races between host threads. Mended in CUDA 13.0 update 1.
  {cusolver, always,     {12, 0, 4}, any_card,      is_geev,                 Remedy::one_at_a_time},
  // Emulated FP64 may be corrupted beside others' kernels that use tensor memory. No mend is listed.
  {cublas,   always,     never,      tensor_memory, is_emulated,             Remedy::native},
  // Our extra bits and work space were chosen for cuBLAS 13.1's scheme.
  {cublas,   {13, 2, 0}, never,      any_card,      is_emulated,             Remedy::trial},
  // No cuSOLVER that we have tested has Xhetrf.
  {cusolver, always,     never,      any_card,      has_hetrf,               Remedy::trial},
}};
// clang-format on

// These are listed too, and need no row, because no version is trusted with them:
//
//   Fault                                                 Mended in        Why it cannot reach us
//   Xgetrf drops NaN                                      cuSOLVER 12.3.2  Inputs are screened
//   gesvdp is inaccurate if ill-conditioned               cuSOLVER 12.2.6  Its residual is checked
//   Xsyevd and gesvdp stop at order 32768                 cuSOLVER 12.0.3  See counts.hpp
//   Emulated complex FP64 overflows                       cuBLAS 13.3.0    See longest_emulated()
//   Emulated Zgemv is wrong with an adjoint and a stride  cuBLAS 13.7.0    See is_worth_emulating()
//
// One is not listed: Xgeev of cuSOLVER 12.0 reads past its shared memory for some permutation
// matrices, which ends the context. The method `hessenberg` reflects its matrix at random first.

}  // namespace faults

/// Whether some fault of these libraries, on this card, calls for this remedy.
constexpr bool needs(Remedy remedy, const Installation& loaded, const Call& call) {
  return std::ranges::any_of(faults::table, [&](const Fault& fault) {
    return fault.remedy == remedy && fault.is_in(loaded) && fault.reaches(call);
  });
}

}  // namespace breakeven::cuda
