#include "cuda/indefinite.hpp"

#include "cuda/arguments.hpp"

#include <vector>

// Weak, so that the back end still builds and loads with a cuSOLVER that lacks them.
// NOLINTBEGIN(readability-*)
extern "C" {
[[gnu::weak]] cusolverStatus_t cusolverDnXhetrf_bufferSize(cusolverDnHandle_t, cusolverDnParams_t,
                                                           cublasFillMode_t, int64_t, cudaDataType,
                                                           const void*, int64_t, const int64_t*,
                                                           cudaDataType, size_t*, size_t*);
[[gnu::weak]] cusolverStatus_t cusolverDnXhetrf(cusolverDnHandle_t, cusolverDnParams_t,
                                                cublasFillMode_t, int64_t, cudaDataType, void*,
                                                int64_t, int64_t*, cudaDataType, void*, size_t,
                                                void*, size_t, int*);
}
// NOLINTEND(readability-*)

namespace breakeven::cuda {
namespace {

/// sytrf counts in ints, which can_count() has allowed for. Its pivots have the start of the work
/// space.
std::size_t narrow_pivot_bytes(const Call& call) {
  return round_up(call.n * Index{sizeof(int)}, 256);
}

void widen_pivots(const int* from, std::int64_t* to, Index count, cudaStream_t stream) {
  constexpr const char* step = "converting pivots";
  std::vector<int> narrow(static_cast<std::size_t>(count));
  check(cudaMemcpyAsync(narrow.data(), from, narrow.size() * sizeof(int), cudaMemcpyDeviceToHost,
                        stream),
        step);
  check(cudaStreamSynchronize(stream), step);
  const std::vector<std::int64_t> wide(narrow.begin(), narrow.end());
  check(cudaMemcpyAsync(to, wide.data(), wide.size() * sizeof(*to), cudaMemcpyHostToDevice, stream),
        step);
  check(cudaStreamSynchronize(stream), step);
}

template <class T>
cusolverStatus_t query_factoring(const Solver& solver, const Call& call, WorkspaceSize& size) {
  using F = Functions<T>;
  const Arguments<T> x(call);
  if (call.routine == Routine::hetrf) {
    return cusolverDnXhetrf_bufferSize(solver.handle, solver.params, x.fill, call.n, F::type, x.a,
                                       call.a.ld, x.pivots, F::type, &size.device_bytes,
                                       &size.host_bytes);
  }
  int count = 0;
  const cusolverStatus_t status = F::sytrf_size(solver.handle, static_cast<int>(call.n), x.a,
                                                static_cast<int>(call.a.ld), &count);
  // A count that has overflowed to a negative one becomes a size that no allocation can meet.
  const std::size_t bytes = static_cast<std::size_t>(count) * sizeof(T);
  size.device_bytes = std::max(bytes, bytes + narrow_pivot_bytes(call));
  return status;
}

template <class T>
cusolverStatus_t factor(const Solver& solver, const Call& call, const device::Workspace& work,
                        const WorkspaceSize& size, std::byte* host) {
  using F = Functions<T>;
  const Arguments<T> x(call);
  if (call.routine == Routine::hetrf) {
    return cusolverDnXhetrf(solver.handle, solver.params, x.fill, call.n, F::type, x.a, call.a.ld,
                            x.pivots, F::type, work.data, size.device_bytes, host, size.host_bytes,
                            work.info);
  }
  auto* const pivots = reinterpret_cast<int*>(work.data);
  const std::size_t offset = narrow_pivot_bytes(call);
  const cusolverStatus_t status =
      F::sytrf(solver.handle, x.fill, static_cast<int>(call.n), x.a, static_cast<int>(call.a.ld),
               pivots, reinterpret_cast<typename F::Value*>(work.data + offset),
               static_cast<int>((size.device_bytes - offset) / sizeof(T)), work.info);
  widen_pivots(pivots, x.pivots, call.n, solver.stream);
  return status;
}

}  // namespace

bool has_indefinite(Routine routine) {
  return routine == Routine::sytrf || (routine == Routine::hetrf && cusolverDnXhetrf != nullptr);
}

WorkspaceSize indefinite_workspace(const Solver& solver, const Call& kernel) {
  WorkspaceSize size;
  with_scalar(kernel.scalar, [&]<class T>(T /*type*/) {
    check(query_factoring<T>(solver, kernel, size), "sizing cuSOLVER's work space");
  });
  return size;
}

cusolverStatus_t run_indefinite(const Solver& solver, const Call& kernel,
                                const device::Workspace& workspace, const WorkspaceSize& size,
                                std::byte* host_workspace) {
  return with_scalar(kernel.scalar, [&]<class T>(T /*type*/) {
    return factor<T>(solver, kernel, workspace, size, host_workspace);
  });
}

}  // namespace breakeven::cuda
