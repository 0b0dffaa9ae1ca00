#pragma once

#include "routines/routines.hpp"

#include <bitset>
#include <optional>

// The ways to run routines on a device, as far as planning needs to know them. Their steps are in
// src/offload/methods/.
namespace breakeven {

using KernelList = Few<Routine, 8>;

/// How a method stands to the first of a routine's.
struct Rival {
  /// The calls that it can run, and that it is measured on: those of this Shape's triangle.
  Shape shape;
  /// Its time over the first's, at sizes that have not been measured.
  double presumed_slowdown;
  /// Whether a lead at the largest sizes that were measured is presumed to last.
  bool keeps_lead = false;
};

struct MethodSpec {
  Given<Method> method;
  Given<std::string_view> name;
  /// What it launches; none if that is just the routine's own kernel.
  KernelList kernels;
  /// Its device memory besides the operands, in squares of a's shorter size. The vendor's work
  /// space is known only to the device, so this includes an estimate.
  double (&spare_squares)(const Call& call);
  /// Whether it checks its result, and if that is not good enough goes on to the routine's next.
  Given<bool> falls_back;
  /// Empty for a method that is first wherever it is listed.
  Given<std::optional<Rival>> rival;
};

namespace specs {

template <int Count>
constexpr double squares(const Call& /*call*/) {
  return Count;
}

constexpr double square_if_upper(const Call& call) {
  return call.triangle == Triangle::upper ? 1 : 0;
}

/// A second copy of a, and some squares.
template <int Count>
constexpr double copy_and_squares(const Call& call) {
  const Sizes s(call);
  return s.most / std::max(s.least, 1.0) + Count;
}

constexpr MethodSpec sole(Method method, std::string_view name, KernelList kernels,
                          double (&spare_squares)(const Call&)) {
  return {method, name, kernels, spare_squares, false, std::optional<Rival>{}};
}

using R = Routine;

inline constexpr KernelList own_kernel = KernelList::none();
inline constexpr KernelList lu_kernels{R::getrf, R::getrs, R::trsm, R::gemm};
inline constexpr KernelList cholesky_kernels{R::potrf, R::potrs, R::trsm, R::syrk, R::herk};

// clang-format off
inline constexpr std::array<MethodSpec, method_count> methods{{
  sole(Method::tiled,        "tiled",        own_kernel,                              squares<0>),
  sole(Method::direct,       "direct",       own_kernel,                              squares<0>),
  sole(Method::batched,      "batched",      own_kernel,                              squares<0>),
  sole(Method::whole,        "whole",        own_kernel,                              squares<0>),
  // Our own LU, and the vendor's.
  sole(Method::look_ahead,   "look_ahead",   lu_kernels,                              squares<0>),
  {.method = Method::lu,
   .name = std::string_view("lu"),
   .kernels = lu_kernels,
   .spare_squares = squares<0>,
   .falls_back = false,
   .rival = std::optional(Rival{{}, 1.5, true})},
  sole(Method::lu_inverse,   "lu_inverse",   own_kernel,                              squares<1>),
  // An upper triangle is factored as the lower one of the adjoint.
  sole(Method::lower,        "lower",        cholesky_kernels,                        square_if_upper),
  {.method = Method::upper,
   .name = std::string_view("upper"),
   .kernels = cholesky_kernels,
   .spare_squares = squares<0>,
   .falls_back = false,
   .rival = std::optional(Rival{upper_triangle, 1.5})},
  sole(Method::substitution, "substitution", {R::trsm},                               squares<0>),
  sole(Method::triangular_inverse, "triangular_inverse", {R::trtri, R::gemm},         squares<1>),
  sole(Method::reflectors,   "reflectors",   own_kernel,                              squares<1>),
  sole(Method::form_q,       "form_q",       own_kernel,                              squares<1>),
  sole(Method::apply_q,      "apply_q",      own_kernel,                              squares<1>),
  sole(Method::explicit_qr,  "explicit_qr",  {R::geqrf, R::orgqr, R::trmm},           squares<1>),
  sole(Method::qr_solve,     "qr_solve",     {R::geqrf, R::ormqr, R::trsm},           squares<1>),
  sole(Method::divide_and_conquer, "divide_and_conquer",
       {R::syevd, R::potrf, R::gemm, R::symm, R::hemm, R::trmm, R::trsm},             squares<4>),
  {.method = Method::polar,
   .name = std::string_view("polar"),
   .kernels = {R::gesdd, R::gesvd, R::geqrf, R::ormqr, R::gemm, R::trmm, R::trsm},
   .spare_squares = squares<10>,
   .falls_back = true,
   .rival = std::optional<Rival>{}},
  {.method = Method::gesvd,
   .name = std::string_view("gesvd"),
   .kernels = {R::gesvd, R::geqrf, R::ormqr, R::gemm, R::trmm, R::trsm},
   .spare_squares = squares<10>,
   .falls_back = false,
   .rival = std::optional(Rival{{}, 10})},
  sole(Method::pade,         "pade",         {R::gemm, R::gemv, R::getrf, R::getrs},  squares<6>),
  sole(Method::standard_form, "standard_form", {R::trmm, R::trsm},                    squares<1>),
  sole(Method::bunch_kaufman, "bunch_kaufman", {R::sytrf, R::trsm, R::gemm},          squares<2>),
  sole(Method::bunch_kaufman_hermitian, "bunch_kaufman_hermitian", {R::hetrf, R::trsm, R::gemm},
                                                                                      squares<2>),
  sole(Method::ldl,          "ldl",          {R::trsm, R::trmm, R::gemm},             squares<4>),
  sole(Method::mirrored_lu,  "mirrored_lu",  {R::getrf, R::getrs, R::gemm, R::gemv},  squares<1>),
  sole(Method::hessenberg,   "hessenberg",
       {R::geev, R::getrf, R::getrs, R::geqrf, R::gemm, R::trmm, R::trsm},            squares<10>),
  sole(Method::block_reflectors, "block_reflectors", {R::geqrf, R::gemm, R::trmm, R::trsm},
                                                                                      squares<4>),
  sole(Method::two_pass_qr,  "two_pass_qr",  {R::geqrf, R::orgqr, R::gemm, R::trmm},
                                                                             copy_and_squares<3>),
  sole(Method::linpack_qr,   "linpack_qr",   {R::geqrf, R::ormqr, R::trmm, R::trsm},  squares<2>),
  sole(Method::newton,       "newton",
       {R::getrf, R::getrs, R::gemm, R::gemv, R::norms, R::geqrf, R::orgqr, R::trmm}, squares<18>),
  sole(Method::doubling,     "doubling",     {R::getrf, R::getrs, R::gemm, R::gemv, R::norms},
                                                                                      squares<18>),
  sole(Method::differences,  "differences",  own_kernel,                              squares<0>),
  {.method = Method::emulated,
   .name = std::string_view("emulated"),
   .kernels = {R::gemm},
   .spare_squares = squares<0>,
   .falls_back = false,
   .rival = std::optional(Rival{{}, 2.5})},
}};
// clang-format on

}  // namespace specs

constexpr const MethodSpec& describe(Method method) {
  return specs::methods[static_cast<std::size_t>(method)];
}

constexpr std::string_view name_of(Method method) { return describe(method).name; }

constexpr std::optional<Rival> rival_of(Method method) { return describe(method).rival; }

static_assert(std::ranges::all_of(specs::methods, [](const MethodSpec& spec) {
  return name_of(spec.method) == std::string_view(spec.name);
}));

static_assert(std::ranges::all_of(specs::table, [](const RoutineSpec& spec) {
  return !rival_of(spec.methods[0]) &&
         !describe(spec.methods[spec.methods.size() - 1]).falls_back &&
         std::all_of(spec.methods.begin() + 1, spec.methods.end(),
                     [](Method method) { return rival_of(method).has_value(); });
}));

/// Whether it is one of the routine's, and can run this call.
constexpr bool suits(Method method, const Call& call) {
  if (!uses(call, method)) {
    return false;
  }
  if (method == Method::emulated) {
    return !is_single(call.scalar);
  }
  const std::optional<Rival> rival = rival_of(method);
  return !rival || rival->shape != upper_triangle || call.triangle == Triangle::upper;
}

/// Whether only recent releases of the vendor's library have the call's kernel.
constexpr bool may_lack_kernel(const Call& call) {
  return uses(call, Method::bunch_kaufman_hermitian);
}

/// The one that a call names, or if that does not suit it, its routine's first.
constexpr Method method_of(const Call& call) {
  return suits(call.method, call) ? call.method : spec_of(call).methods[0];
}

/// Where a call's method stands in its routine's list.
constexpr std::size_t place_of_method(const Call& call) {
  const auto& methods = spec_of(call).methods;
  return static_cast<std::size_t>(std::ranges::find(methods, method_of(call)) - methods.begin());
}

constexpr Call with_method(Call call, Method method) {
  call.method = method;
  return call;
}

using MethodSet = std::bitset<method_count>;

/// Reads a list such as "gesvd,upper". Throws InvalidArgument.
MethodSet parse_method_set(std::string_view list);

}  // namespace breakeven
