#include "cuda/emulation.hpp"

#include "cuda/arguments.hpp"
#include "cuda/subnormals.hpp"

#include <atomic>
#include <cstdlib>

namespace breakeven::cuda {

// Weak and under names of our own, so that the back end builds and loads with any toolkit.
[[gnu::weak]] cublasStatus_t set_strategy(cublasHandle_t, int) asm("cublasSetEmulationStrategy");
[[gnu::weak]] cublasStatus_t set_mantissa_control(cublasHandle_t, int) asm(
    "cublasSetFixedPointEmulationMantissaControl");
[[gnu::weak]] cublasStatus_t set_extra_bits(cublasHandle_t, int) asm(
    "cublasSetFixedPointEmulationMantissaBitOffset");

namespace {

constexpr const char* emulating = "emulating a product";

std::atomic<bool> has_outgrown_workspace{false};

/// A cuBLAS that is short of work space takes more from this pool, outside our budget.
std::uint64_t bytes_in_current_pool() {
  int device = 0;
  cudaMemPool_t pool = nullptr;
  std::uint64_t bytes = 0;
  check(cudaGetDevice(&device), emulating);
  check(cudaDeviceGetMemPool(&pool, device), emulating);
  check(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReservedMemCurrent, &bytes), emulating);
  return bytes;
}

bool has_subnormal(Stream& stream, const Call& call, std::byte* flag) {
  const Index parts = is_complex(call.scalar) ? 2 : 1;
  std::int32_t is_found = 0;
  stream.zero(flag, sizeof is_found);
  for (const Slot slot : {Slot::a, Slot::b}) {
    const Access factor = accesses(call)[slot];
    check(launch_find_subnormal(stream.get(), call[slot].as<double>(), parts * call[slot].ld,
                                parts * factor.rows, factor.cols,
                                reinterpret_cast<std::int32_t*>(flag)),
          emulating);
  }
  stream.download({reinterpret_cast<std::byte*>(&is_found), 0, flag, 0, sizeof is_found});
  stream.synchronize();
  return is_found != 0;
}

/// Makes a handle emulate for a scope. cuBLAS then works out how many bits the exponents call for,
/// and runs natively if they are too many.
class Emulating {
 public:
  Emulating(const BlasHandle& blas, cudaStream_t stream) : blas_(blas), stream_(stream) {}
  Emulating(const Emulating&) = delete;
  Emulating& operator=(const Emulating&) = delete;

  // Setting the stream gives it back its own work space.
  ~Emulating() {
    cublasSetMathMode(blas_.get(), CUBLAS_DEFAULT_MATH);
    cublasSetStream(blas_.get(), stream_);
  }

  [[nodiscard]] cublasHandle_t handle(const device::Workspace& workspace) const {
    constexpr int fixed_point_math = 8;
    constexpr int eager = 2;
    constexpr int dynamic = 0;
    // Terms that are just too small to be kept could otherwise add up to a native product's bound.
    constexpr int extra_bits = 2;
    check(set_strategy(blas_.get(), eager), emulating);
    check(set_mantissa_control(blas_.get(), dynamic), emulating);
    check(set_extra_bits(blas_.get(), extra_bits), emulating);
    check(cublasSetWorkspace(blas_.get(), workspace.data, workspace.bytes), emulating);
    return blas_.in_mode(static_cast<cublasMath_t>(fixed_point_math));
  }

 private:
  const BlasHandle& blas_;
  cudaStream_t stream_;
};

}  // namespace

bool has_emulation(const Installation& installation) {
  constexpr int first_with_fast_integers = 80;
  // Beside an older cuBLAS, those names may be bound to the program's newer one.
  return installation.cublas >= Version{13, 1, 0} && set_extra_bits != nullptr &&
         installation.capability >= first_with_fast_integers && !has_outgrown_workspace;
}

bool does_environment_tune_emulation() {
  return std::getenv("CUBLAS_FIXEDPOINT_EMULATION_MANTISSA_BIT_COUNT") != nullptr ||
         std::getenv("CUBLAS_EMULATION_SPECIAL_VALUES_SUPPORT_MASK") != nullptr;
}

bool try_emulated_gemm(Stream& stream, const BlasHandle& blas, const Installation& installation,
                       const Call& call, const device::Workspace& workspace) {
  if (has_outgrown_workspace || has_subnormal(stream, call, workspace.data)) {
    return false;
  }
  const Emulating scope(blas, stream.get());
  const bool is_watched = needs(Remedy::trial, installation, call);
  const std::uint64_t before = is_watched ? bytes_in_current_pool() : 0;
  check(launch_gemm(scope.handle(workspace), call), emulating);
  if (is_watched && bytes_in_current_pool() > before) {
    has_outgrown_workspace = true;
  }
  return true;
}

}  // namespace breakeven::cuda
