#include "cuda/batches.hpp"

#include "cuda/arguments.hpp"
#include "routines/batch.hpp"

#include <vector>

namespace breakeven::cuda {
namespace {

template <class T>
void multiply_batch(cublasHandle_t blas, const Call& call) {
  const Arguments<T> x(call);
  const Call item = item_of(call, 0);
  check(Functions<T>::gemm_batch(blas, x.op_a, x.op_b, call.m, call.n, call.k, &x.alpha, x.a,
                                 item.a.ld, call.a.ld, x.b, item.b.ld, call.b.ld, &x.beta, x.c,
                                 item.c.ld, call.c.ld, call.batch),
        "gemm_batch");
}

// The work space holds the address of each a and each b, then each `info`, then the pivots. A group
// is small enough for ints.
template <class T>
void solve_batch(cublasHandle_t blas, Stream& stream, const Call& call, std::byte* work) {
  using Value = typename Functions<T>::Value;
  const auto count = static_cast<int>(call.batch);
  const auto n = static_cast<int>(call.n);
  std::vector<std::byte*> addresses;
  for (const Storage& operand : {call.a, call.b}) {
    for (Index item = 0; item < count; ++item) {
      addresses.push_back(operand.at(0, item, call.scalar).data);
    }
  }
  // The driver has copied pageable memory by the time that it returns.
  const std::size_t bytes = addresses.size() * sizeof(std::byte*);
  stream.upload({work, bytes, reinterpret_cast<const std::byte*>(addresses.data()), bytes, bytes});
  auto* const matrices = reinterpret_cast<Value**>(work);
  auto* const infos = reinterpret_cast<int*>(work + bytes);
  int* const pivots = infos + count;
  int bad_argument = 0;
  check(Functions<T>::getrf_batch(blas, n, matrices, n, pivots, infos, count), "solve_batch");
  check(Functions<T>::getrs_batch(blas, CUBLAS_OP_N, n, static_cast<int>(call.k), matrices, n,
                                  pivots, matrices + count, n, &bad_argument, count),
        "solve_batch");
}

}  // namespace

std::size_t batch_workspace_bytes(const Call& call) {
  return call.routine == Routine::solve_batch
             ? call.batch * (2 * sizeof(std::byte*) + (1 + call.n) * sizeof(int))
             : 0;
}

void launch_batch(cublasHandle_t blas, Stream& stream, const Call& call,
                  const device::Workspace& workspace) {
  with_scalar(call.scalar, [&]<class T>(T /*type*/) {
    if (call.routine == Routine::gemm_batch) {
      multiply_batch<T>(blas, call);
    } else {
      solve_batch<T>(blas, stream, call, workspace.data);
    }
  });
}

}  // namespace breakeven::cuda
