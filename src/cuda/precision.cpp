#include "cuda/precision.hpp"

#include "cuda/lu_solve.hpp"

#include <breakeven/errors.hpp>

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <numeric>

namespace breakeven::cuda {
namespace {

/// With L = [I 0; V I] and U = I, the solution for [I; 0] is [I; -V], to the last bit of V.
template <class T>
bool solves_exactly(device::Device& device, ScalarType scalar) {
  constexpr Index half = 1024;
  static_assert(half > most_narrow_columns, "or cuSOLVER would not be the one to solve");
  constexpr Index n = 2 * half;
  constexpr T every_bit = 1 + std::numeric_limits<T>::epsilon();
  // The factors, then the right-hand sides, then room for the pivots and `info`.
  std::vector<T> data(n * (n + half + 3));
  T* const sides = data.data() + n * n;
  for (Index j = 0; j < n; ++j) {
    data[j + j * n] = 1;
    if (j < half) {
      std::fill_n(&data[half + j * n], half, every_bit);
      sides[j + j * n] = 1;
    }
  }
  std::vector<Index> pivots(n);
  std::iota(pivots.begin(), pivots.end(), 1);

  const std::size_t bytes = data.size() * sizeof(T);
  const auto release = [&](std::byte* memory) { device.release(MemorySpace::device, memory); };
  const std::unique_ptr<std::byte, decltype(release)> memory(
      device.allocate(MemorySpace::device, bytes), release);
  const auto column = [&](Index j) { return Storage{memory.get(), n}.at(0, j, scalar); };
  const auto stream = device.make_stream();
  const auto kernels = device.make_kernels(*stream);
  auto* const host = reinterpret_cast<std::byte*>(data.data());
  stream->upload({memory.get(), bytes, host, bytes, bytes});
  stream->upload(
      {column(n + half).data, 0, storage_of(pivots.data(), n).data, 0, n * sizeof(Index)});
  kernels->launch({.routine = Routine::getrs,
                   .scalar = scalar,
                   .n = n,
                   .k = half,
                   .a = column(0),
                   .b = column(n),
                   .pivots = {column(n + half).data}},
                  {.info = column(n + half + 2).template as<std::int32_t>()});
  stream->download({host, bytes, memory.get(), bytes, bytes});
  stream->synchronize();
  return std::count(sides, sides + n * half, -every_bit) == half * half;
}

}  // namespace

std::string lowering_variable(ScalarType scalar) {
  const auto is_on = [](const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr && std::string_view(value) != "0";
  };
  // The variables for the mantissa and for special values act only once emulation is on.
  for (const char* name :
       is_single(scalar) ? std::vector{"NVIDIA_TF32_OVERRIDE", "CUBLAS_EMULATE_SINGLE_PRECISION"}
                         : std::vector{"CUBLAS_EMULATE_DOUBLE_PRECISION"}) {
    if (is_on(name)) {
      return name;
    }
  }
  return {};
}

void require_full_precision(device::Device& device) {
  for (const ScalarType scalar : {ScalarType::s, ScalarType::d}) {
    const std::string variable = lowering_variable(scalar);
    const auto is_exact = is_single(scalar) ? solves_exactly<float> : solves_exactly<double>;
    if (!variable.empty() && !is_exact(device, scalar)) {
      throw DeviceError(variable +
                        " lowers the precision of this cuSOLVER; unset it to use the GPU");
    }
  }
}

}  // namespace breakeven::cuda
