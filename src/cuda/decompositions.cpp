#include "cuda/decompositions.hpp"

#include "cuda/copy.hpp"
#include "cuda/counts.hpp"

// Weak, so that the back end still builds and loads with a cuSOLVER that lacks them.
// NOLINTBEGIN(readability-*)
extern "C" {
[[gnu::weak]] cusolverStatus_t cusolverDnXgeev_bufferSize(
    cusolverDnHandle_t, cusolverDnParams_t, cusolverEigMode_t, cusolverEigMode_t, int64_t,
    cudaDataType, const void*, int64_t, cudaDataType, const void*, cudaDataType, const void*,
    int64_t, cudaDataType, const void*, int64_t, cudaDataType, size_t*, size_t*);
[[gnu::weak]] cusolverStatus_t cusolverDnXgeev(cusolverDnHandle_t, cusolverDnParams_t,
                                               cusolverEigMode_t, cusolverEigMode_t, int64_t,
                                               cudaDataType, void*, int64_t, cudaDataType, void*,
                                               cudaDataType, void*, int64_t, cudaDataType, void*,
                                               int64_t, cudaDataType, void*, size_t, void*, size_t,
                                               int*);
}
// NOLINTEND(readability-*)

namespace breakeven::cuda {
namespace {

template <class T>
class Decomposer {
 public:
  Decomposer(const Solver& solver, const Call& call)
      : solver_(solver),
        call_(call),
        x_(call),
        tau_(call.tau.as<Value>()),
        has_vectors_(!is_values_only(call)) {}

  cusolverStatus_t query(WorkspaceSize& size) const {
    auto* const handle = solver_.handle;
    auto* const params = solver_.params;
    const Call& c = call_;
    switch (c.routine) {
      case Routine::trtri:
        return query_inverse(size);
      case Routine::geqrf:
        return cusolverDnXgeqrf_bufferSize(handle, params, c.m, c.n, type, x_.a, c.a.ld, type, tau_,
                                           type, &size.device_bytes, &size.host_bytes);
      case Routine::orgqr:
      case Routine::ormqr:
        return query_reflections(size);
      case Routine::syevd:
        return cusolverDnXsyevd_bufferSize(handle, params, mode(), x_.fill, c.n, type, x_.a, c.a.ld,
                                           real, c.values.data, type, &size.device_bytes,
                                           &size.host_bytes);
      case Routine::gesvd:
        return cusolverDnXgesvd_bufferSize(handle, params, job(), job(), c.n, c.n, type, x_.a,
                                           c.a.ld, real, c.values.data, type, x_.b, c.n, type, x_.c,
                                           c.n, type, &size.device_bytes, &size.host_bytes);
      case Routine::gesdd:
        return query_polar(size);
      case Routine::geev:
        return cusolverDnXgeev_bufferSize(handle, params, CUSOLVER_EIG_MODE_NOVECTOR, mode(), c.n,
                                          type, x_.a, c.a.ld, type, c.values.data, type, nullptr,
                                          c.n, type, x_.c, c.c.ld, type, &size.device_bytes,
                                          &size.host_bytes);
      default:
        return CUSOLVER_STATUS_NOT_SUPPORTED;
    }
  }

  cusolverStatus_t run(const device::Workspace& work, const WorkspaceSize& size,
                       std::byte* host) const {
    auto* const handle = solver_.handle;
    auto* const params = solver_.params;
    const Call& c = call_;
    auto* const elements = reinterpret_cast<Value*>(work.data);
    const auto count = static_cast<int>(size.device_bytes / sizeof(T));
    switch (c.routine) {
      case Routine::trtri:
        return cusolverDnXtrtri(handle, x_.fill, x_.diag, c.n, type, x_.a, c.a.ld, work.data,
                                size.device_bytes, host, size.host_bytes, work.info);
      case Routine::geqrf:
        return cusolverDnXgeqrf(handle, params, c.m, c.n, type, x_.a, c.a.ld, type, tau_, type,
                                work.data, size.device_bytes, host, size.host_bytes, work.info);
      case Routine::orgqr:
        return F::orgqr(handle, as_int(c.m), as_int(c.n), as_int(c.k), x_.a, as_int(c.a.ld), tau_,
                        elements, count, work.info);
      case Routine::ormqr:
        return F::ormqr(handle, x_.side, x_.op_a, as_int(c.m), as_int(c.n), as_int(c.k), x_.a,
                        as_int(c.a.ld), tau_, x_.c, as_int(c.c.ld), elements, count, work.info);
      case Routine::syevd:
        return cusolverDnXsyevd(handle, params, mode(), x_.fill, c.n, type, x_.a, c.a.ld, real,
                                c.values.data, type, work.data, size.device_bytes, host,
                                size.host_bytes, work.info);
      case Routine::gesvd:
        return cusolverDnXgesvd(handle, params, job(), job(), c.n, c.n, type, x_.a, c.a.ld, real,
                                c.values.data, type, x_.b, c.n, type, x_.c, c.n, type, work.data,
                                size.device_bytes, host, size.host_bytes, work.info);
      case Routine::gesdd:
        return run_polar(work, size, host);
      case Routine::geev:
        return cusolverDnXgeev(handle, params, CUSOLVER_EIG_MODE_NOVECTOR, mode(), c.n, type, x_.a,
                               c.a.ld, type, c.values.data, type, nullptr, c.n, type, x_.c, c.c.ld,
                               type, work.data, size.device_bytes, host, size.host_bytes,
                               work.info);
      default:
        return CUSOLVER_STATUS_NOT_SUPPORTED;
    }
  }

 private:
  using F = Functions<T>;
  using Value = typename F::Value;
  static constexpr auto type = F::type;
  static constexpr auto real = Functions<Real<T>>::type;

  /// can_count() has checked that it fits.
  static int as_int(Index value) { return static_cast<int>(value); }

  [[nodiscard]] cusolverEigMode_t mode() const {
    return has_vectors_ ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR;
  }

  [[nodiscard]] signed char job() const { return has_vectors_ ? 'A' : 'N'; }

  cusolverStatus_t query_inverse(WorkspaceSize& size) const {
    const cusolverStatus_t status =
        cusolverDnXtrtri_bufferSize(solver_.handle, x_.fill, x_.diag, call_.n, type, x_.a,
                                    call_.a.ld, &size.device_bytes, &size.host_bytes);
    // Some releases of CUDA 12, whose cuSOLVER is version 11, may answer in elements.
    size.device_bytes *= CUSOLVER_VER_MAJOR < 12 ? sizeof(T) : 1;
    return status;
  }

  // A count that has overflowed to a negative one becomes a size that no allocation can meet.
  cusolverStatus_t query_reflections(WorkspaceSize& size) const {
    const Call& c = call_;
    int count = 0;
    const cusolverStatus_t status =
        c.routine == Routine::orgqr
            ? F::orgqr_size(solver_.handle, as_int(c.m), as_int(c.n), as_int(c.k), x_.a,
                            as_int(c.a.ld), tau_, &count)
            : F::ormqr_size(solver_.handle, x_.side, x_.op_a, as_int(c.m), as_int(c.n), as_int(c.k),
                            x_.a, as_int(c.a.ld), tau_, x_.c, as_int(c.c.ld), &count);
    size.device_bytes = static_cast<std::size_t>(count) * sizeof(T);
    return status;
  }

  /// The polar method gives V, not its adjoint, so V has the start of the work space.
  [[nodiscard]] std::size_t v_bytes() const {
    return round_up(call_.n * call_.n * element_bytes(call_.scalar), 256);
  }

  cusolverStatus_t query_polar(WorkspaceSize& size) const {
    const Call& c = call_;
    const cusolverStatus_t status =
        cusolverDnXgesvdp_bufferSize(solver_.handle, solver_.params, mode(), 1, c.n, c.n, type,
                                     x_.a, c.a.ld, real, c.values.data, type, x_.b, c.b.ld, type,
                                     x_.c, c.n, type, &size.device_bytes, &size.host_bytes);
    size.device_bytes = std::max(size.device_bytes, size.device_bytes + v_bytes());
    return status;
  }

  cusolverStatus_t run_polar(const device::Workspace& work, const WorkspaceSize& size,
                             std::byte* host) const {
    const Call& c = call_;
    auto* const v = reinterpret_cast<Value*>(work.data);
    double perturbation = 0;
    const cusolverStatus_t status = cusolverDnXgesvdp(
        solver_.handle, solver_.params, mode(), 1, c.n, c.n, type, x_.a, c.a.ld, real,
        c.values.data, type, x_.b, c.b.ld, type, v, c.n, type, work.data + v_bytes(),
        size.device_bytes - v_bytes(), host, size.host_bytes, work.info, &perturbation);
    if (status != CUSOLVER_STATUS_SUCCESS) {
      return status;
    }
    // It perturbs a matrix that is nearly singular, and then its errors far exceed LAPACK's.
    if (perturbation != 0) {
      check(cudaMemsetAsync(work.info, 1, sizeof(*work.info), solver_.stream), "gesdd");
    }
    copy_matrix<T>(solver_.blas, c.n, c.n, {work.data, c.n}, c.c, Transpose::adjoint);
    return status;
  }

  const Solver& solver_;
  const Call& call_;
  Arguments<T> x_;
  Value* tau_;
  bool has_vectors_;
};

bool is_turned(const Call& kernel) {
  return kernel.routine == Routine::ormqr && kernel.from == From::left &&
         reflects_adjoint(kernel.m, kernel.n);
}

/// cᴴ op(Q)ᴴ, with cᴴ at `adjoint`.
Call turned(Call kernel, std::byte* adjoint) {
  std::swap(kernel.m, kernel.n);
  kernel.from = From::right;
  kernel.trans_a = kernel.trans_a == Transpose::none ? Transpose::adjoint : Transpose::none;
  kernel.c = {adjoint, kernel.m};
  return kernel;
}

std::size_t bytes_of_c(const Call& kernel) {
  return round_up(kernel.m * kernel.n * element_bytes(kernel.scalar), 256);
}

template <class T>
cusolverStatus_t reflect_adjoint(const Solver& solver, const Call& kernel,
                                 const device::Workspace& work, const WorkspaceSize& size) {
  const Call adjoint = turned(kernel, work.data);
  device::Workspace rest = work;
  rest.data += bytes_of_c(kernel);
  copy_matrix<T>(solver.blas, adjoint.m, adjoint.n, kernel.c, adjoint.c, Transpose::adjoint);
  const cusolverStatus_t status =
      Decomposer<T>(solver, adjoint).run(rest, {size.device_bytes - bytes_of_c(kernel)}, nullptr);
  copy_matrix<T>(solver.blas, kernel.m, kernel.n, adjoint.c, kernel.c, Transpose::adjoint);
  return status;
}

}  // namespace

bool has_decomposition(Routine routine) {
  constexpr std::array kernels{Routine::trtri, Routine::geqrf, Routine::orgqr, Routine::ormqr,
                               Routine::syevd, Routine::gesvd, Routine::gesdd};
  return routine == Routine::geev ? cusolverDnXgeev != nullptr
                                  : std::ranges::count(kernels, routine) > 0;
}

WorkspaceSize decomposition_workspace(const Solver& solver, const Call& kernel) {
  if (is_turned(kernel)) {
    return {bytes_of_c(kernel) +
            decomposition_workspace(solver, turned(kernel, kernel.c.data)).device_bytes};
  }
  WorkspaceSize size;
  with_scalar(kernel.scalar, [&]<class T>(T /*type*/) {
    check(Decomposer<T>(solver, kernel).query(size), "sizing cuSOLVER's work space");
  });
  return size;
}

cusolverStatus_t decompose(const Solver& solver, const Call& kernel,
                           const device::Workspace& workspace, const WorkspaceSize& size,
                           std::byte* host_workspace) {
  const cusolverStatus_t status = with_scalar(kernel.scalar, [&]<class T>(T /*type*/) {
    return is_turned(kernel) ? reflect_adjoint<T>(solver, kernel, workspace, size)
                             : Decomposer<T>(solver, kernel).run(workspace, size, host_workspace);
  });
  // An iteration that breaks down on a hard matrix can report it so. The card is not at fault if
  // its stream still runs.
  if (status == CUSOLVER_STATUS_EXECUTION_FAILED && has(kernel, Trait::spectral) &&
      cudaStreamSynchronize(solver.stream) == cudaSuccess && !is_card_full()) {
    check(cudaMemsetAsync(workspace.info, 1, sizeof(*workspace.info), solver.stream), "reporting");
    return CUSOLVER_STATUS_SUCCESS;
  }
  return status;
}

}  // namespace breakeven::cuda
