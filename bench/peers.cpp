#include "bench/peers.hpp"

extern "C" {
void dgemm_(const char*, const char*, const int*, const int*, const int*, const double*,
            const double*, const int*, const double*, const int*, const double*, double*,
            const int*, std::size_t, std::size_t);
void dgetrf_(const int*, const int*, double*, const int*, int*, int*);
void dgetrs_(const char*, const int*, const int*, const double*, const int*, const int*, double*,
             const int*, int*, std::size_t);
void dposv_(const char*, const int*, const int*, double*, const int*, double*, const int*, int*,
            std::size_t);
}

namespace breakeven::bench {
namespace {

using cuda::check;
using cuda::make;

constexpr double one = 1;

template <class Memory>
Memory allocate(cudaError_t (*allocator)(void**, std::size_t), std::size_t bytes) {
  void* data = nullptr;
  check(allocator(&data, bytes), "allocating");
  return Memory(static_cast<typename Memory::pointer>(data));
}

void transfer(void* to, const void* from, std::size_t bytes) {
  check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault), "copying");
}

}  // namespace

void host_gemm(Index n, const double* a, const double* b, double beta, double* c) {
  const auto size = static_cast<int>(n);
  dgemm_("N", "N", &size, &size, &size, &one, a, &size, b, &size, &beta, c, &size, 1, 1);
}

void host_solve(Index n, double* a, double* b, bool cholesky) {
  const auto size = static_cast<int>(n);
  const int columns = 1;
  int info = 0;
  std::vector<int> pivots(n);
  if (cholesky) {
    dposv_("L", &size, &columns, a, &size, b, &size, &info, 1);
  } else {
    dgetrf_(&size, &size, a, &size, pivots.data(), &info);
    dgetrs_("N", &size, &columns, a, &size, pivots.data(), b, &size, &info, 1);
  }
}

PinnedMemory pinned_matrix(Index n) {
  return allocate<PinnedMemory>(cudaMallocHost, n * n * sizeof(double));
}

DeviceMemory device_memory(std::size_t bytes) { return allocate<DeviceMemory>(cudaMalloc, bytes); }

BlasHandle blas_handle() { return make<BlasHandle>("starting cuBLAS", cublasCreate); }

PlainCopy::PlainCopy(Index n)
    : n_(static_cast<int>(n)),
      bytes_(n * n * sizeof(double)),
      a_(allocate<DeviceMemory>(cudaMalloc, bytes_)),
      b_(allocate<DeviceMemory>(cudaMalloc, bytes_)),
      // It doubles as cuSOLVER's work space.
      c_(allocate<DeviceMemory>(cudaMalloc, 2 * bytes_ + (1 << 24))),
      integers_(allocate<decltype(integers_)>(cudaMalloc, (n + 1) * sizeof(int))),
      blas_(make<decltype(blas_)>("starting cuBLAS", cublasCreate)),
      solver_(make<decltype(solver_)>("starting cuSOLVER", cusolverDnCreate)) {}

void PlainCopy::upload(const double* a) { transfer(a_.get(), a, bytes_); }

void PlainCopy::download(double* c) { transfer(c, c_.get(), bytes_); }

void PlainCopy::gemm(const double* a, const double* b, double beta, double* c) {
  upload(a);
  transfer(b_.get(), b, bytes_);
  if (beta != 0) {
    transfer(c_.get(), c, bytes_);
  }
  check(cublasDgemm(blas_.get(), CUBLAS_OP_N, CUBLAS_OP_N, n_, n_, n_, &one, a_.get(), n_, b_.get(),
                    n_, &beta, c_.get(), n_),
        "gemm");
  download(c);
}

void PlainCopy::gemm_kernel() {
  constexpr double zero = 0;
  check(cublasDgemm(blas_.get(), CUBLAS_OP_N, CUBLAS_OP_N, n_, n_, n_, &one, a_.get(), n_, b_.get(),
                    n_, &zero, c_.get(), n_),
        "gemm");
  check(cudaStreamSynchronize(nullptr), "gemm");
}

void PlainCopy::solve(double* a, double* b, bool cholesky, bool returns_factors) {
  constexpr auto lower = CUBLAS_FILL_MODE_LOWER;
  auto* solver = solver_.get();
  int* info = integers_.get();
  int* pivots = info + 1;
  upload(a);
  transfer(b_.get(), b, n_ * sizeof(double));
  if (cholesky) {
    int work = 0;
    check(cusolverDnDpotrf_bufferSize(solver, lower, n_, a_.get(), n_, &work), "potrf");
    check(cusolverDnDpotrf(solver, lower, n_, a_.get(), n_, c_.get(), work, info), "potrf");
    check(cusolverDnDpotrs(solver, lower, n_, 1, a_.get(), n_, b_.get(), n_, info), "potrs");
  } else {
    check(cusolverDnDgetrf(solver, n_, n_, a_.get(), n_, c_.get(), pivots, info), "getrf");
    check(cusolverDnDgetrs(solver, CUBLAS_OP_N, n_, 1, a_.get(), n_, pivots, b_.get(), n_, info),
          "getrs");
  }
  transfer(b, b_.get(), n_ * sizeof(double));
  if (returns_factors) {
    transfer(a, a_.get(), bytes_);
  }
}

CublasXt::CublasXt(int tile, bool pins)
    : handle_(make<decltype(handle_)>("starting cuBLASXt", cublasXtCreate)),
      settings_(std::to_string(tile) + (pins ? ", pinning" : ", no pinning")) {
  int device = 0;
  check(cublasXtDeviceSelect(handle_.get(), 1, &device), "starting cuBLASXt");
  check(cublasXtSetBlockDim(handle_.get(), tile), "starting cuBLASXt");
  check(cublasXtSetPinningMemMode(handle_.get(),
                                  pins ? CUBLASXT_PINNING_ENABLED : CUBLASXT_PINNING_DISABLED),
        "starting cuBLASXt");
}

void CublasXt::gemm(Index n, const double* a, const double* b, double beta, double* c) {
  check(cublasXtDgemm(handle_.get(), CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, a, n, b, n, &beta, c,
                      n),
        "cuBLASXt");
}

}  // namespace breakeven::bench
