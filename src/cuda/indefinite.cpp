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
[[gnu::weak]] cusolverStatus_t cusolverDnXhetrs_bufferSize(cusolverDnHandle_t, cusolverDnParams_t,
                                                           cublasFillMode_t, int64_t, int64_t,
                                                           cudaDataType, const void*, int64_t,
                                                           const int64_t*, cudaDataType, void*,
                                                           int64_t, size_t*, size_t*);
[[gnu::weak]] cusolverStatus_t cusolverDnXhetrs(cusolverDnHandle_t, cusolverDnParams_t,
                                                cublasFillMode_t, int64_t, int64_t, cudaDataType,
                                                const void*, int64_t, const int64_t*, cudaDataType,
                                                void*, int64_t, void*, size_t, void*, size_t, int*);
}
// NOLINTEND(readability-*)

namespace breakeven::cuda {
namespace {

/// Copies a list of integers within the device, to another width.
template <class From, class To>
void convert_pivots(const From* from, To* to, Index count, cudaStream_t stream) {
  constexpr const char* step = "converting pivots";
  std::vector<From> given(static_cast<std::size_t>(count));
  check(cudaMemcpyAsync(given.data(), from, given.size() * sizeof(From), cudaMemcpyDeviceToHost,
                        stream),
        step);
  check(cudaStreamSynchronize(stream), step);
  const std::vector<To> converted(given.begin(), given.end());
  check(cudaMemcpyAsync(to, converted.data(), given.size() * sizeof(To), cudaMemcpyHostToDevice,
                        stream),
        step);
  check(cudaStreamSynchronize(stream), step);
}

/// sytrf and sytri count in ints, which can_count() has allowed for. Their pivots have the start of
/// the work space.
template <class T>
class Indefinite {
 public:
  Indefinite(const Solver& solver, const Call& call)
      : solver_(solver),
        call_(call),
        x_(call),
        n_(static_cast<int>(call.n)),
        ld_(static_cast<int>(call.a.ld)) {}

  cusolverStatus_t query(WorkspaceSize& size) const {
    auto* const handle = solver_.handle;
    const Call& c = call_;
    switch (c.routine) {
      case Routine::sytrs:
        return cusolverDnXsytrs_bufferSize(handle, x_.fill, c.n, c.k, type, x_.a, c.a.ld, x_.pivots,
                                           type, x_.b, c.b.ld, &size.device_bytes,
                                           &size.host_bytes);
      case Routine::hetrf:
        return cusolverDnXhetrf_bufferSize(handle, solver_.params, x_.fill, c.n, type, x_.a, c.a.ld,
                                           x_.pivots, type, &size.device_bytes, &size.host_bytes);
      case Routine::hetrs:
        return cusolverDnXhetrs_bufferSize(handle, solver_.params, x_.fill, c.n, c.k, type, x_.a,
                                           c.a.ld, x_.pivots, type, x_.b, c.b.ld,
                                           &size.device_bytes, &size.host_bytes);
      default:
        return query_in_ints(size);
    }
  }

  cusolverStatus_t run(const device::Workspace& work, const WorkspaceSize& size,
                       std::byte* host) const {
    auto* const handle = solver_.handle;
    const Call& c = call_;
    switch (c.routine) {
      case Routine::sytrs:
        return cusolverDnXsytrs(handle, x_.fill, c.n, c.k, type, x_.a, c.a.ld, x_.pivots, type,
                                x_.b, c.b.ld, work.data, size.device_bytes, host, size.host_bytes,
                                work.info);
      case Routine::hetrf:
        return cusolverDnXhetrf(handle, solver_.params, x_.fill, c.n, type, x_.a, c.a.ld, x_.pivots,
                                type, work.data, size.device_bytes, host, size.host_bytes,
                                work.info);
      case Routine::hetrs:
        return cusolverDnXhetrs(handle, solver_.params, x_.fill, c.n, c.k, type, x_.a, c.a.ld,
                                x_.pivots, type, x_.b, c.b.ld, work.data, size.device_bytes, host,
                                size.host_bytes, work.info);
      default:
        return run_in_ints(work, size);
    }
  }

 private:
  using F = Functions<T>;
  static constexpr auto type = F::type;

  [[nodiscard]] std::size_t pivot_bytes() const {
    return round_up(call_.n * Index{sizeof(int)}, 256);
  }

  // A count that has overflowed to a negative one becomes a size that no allocation can meet.
  cusolverStatus_t query_in_ints(WorkspaceSize& size) const {
    int count = 0;
    const cusolverStatus_t status =
        call_.routine == Routine::sytrf
            ? F::sytrf_size(solver_.handle, n_, x_.a, ld_, &count)
            : F::sytri_size(solver_.handle, x_.fill, n_, x_.a, ld_,
                            static_cast<const int*>(call_.pivots.data), &count);
    const std::size_t bytes = static_cast<std::size_t>(count) * sizeof(T);
    size.device_bytes = std::max(bytes, bytes + pivot_bytes());
    return status;
  }

  [[nodiscard]] cusolverStatus_t run_in_ints(const device::Workspace& work,
                                             const WorkspaceSize& size) const {
    auto* const pivots = reinterpret_cast<int*>(work.data);
    auto* const elements = reinterpret_cast<typename F::Value*>(work.data + pivot_bytes());
    const auto count = static_cast<int>((size.device_bytes - pivot_bytes()) / sizeof(T));
    if (call_.routine == Routine::sytri) {
      convert_pivots(x_.pivots, pivots, call_.n, solver_.stream);
      return F::sytri(solver_.handle, x_.fill, n_, x_.a, ld_, pivots, elements, count, work.info);
    }
    const cusolverStatus_t status =
        F::sytrf(solver_.handle, x_.fill, n_, x_.a, ld_, pivots, elements, count, work.info);
    convert_pivots(pivots, x_.pivots, call_.n, solver_.stream);
    return status;
  }

  const Solver& solver_;
  const Call& call_;
  Arguments<T> x_;
  int n_;
  int ld_;
};

}  // namespace

bool has_indefinite(Routine routine) {
  if (routine == Routine::hetrf || routine == Routine::hetrs) {
    return cusolverDnXhetrf != nullptr && cusolverDnXhetrs != nullptr;
  }
  return routine == Routine::sytrf || routine == Routine::sytrs || routine == Routine::sytri;
}

WorkspaceSize indefinite_workspace(const Solver& solver, const Call& kernel) {
  WorkspaceSize size;
  with_scalar(kernel.scalar, [&]<class T>(T /*type*/) {
    check(Indefinite<T>(solver, kernel).query(size), "sizing cuSOLVER's work space");
  });
  return size;
}

cusolverStatus_t run_indefinite(const Solver& solver, const Call& kernel,
                                const device::Workspace& workspace, const WorkspaceSize& size,
                                std::byte* host_workspace) {
  return with_scalar(kernel.scalar, [&]<class T>(T /*type*/) {
    return Indefinite<T>(solver, kernel).run(workspace, size, host_workspace);
  });
}

}  // namespace breakeven::cuda
