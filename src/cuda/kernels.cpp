#include "cuda/kernels.hpp"

#include "cuda/arguments.hpp"
#include "cuda/batches.hpp"
#include "cuda/copy.hpp"
#include "cuda/distances_kernel.hpp"
#include "cuda/emulation.hpp"
#include "cuda/indefinite.hpp"
#include "cuda/lu_solve.hpp"
#include "cuda/norms_kernel.hpp"
#include "cuda/survey_kernel.hpp"
#include "routines/batch.hpp"
#include "routines/points.hpp"

#include <cmath>
#include <mutex>

namespace breakeven::cuda {

Kernels::Kernels(Stream& stream, const Installation& installation, bool is_double_at_risk)
    : stream_(stream),
      installation_(installation),
      is_double_at_risk_(is_double_at_risk),
      blas_(stream) {}

// The handles' next user gets their work space too.
Kernels::~Kernels() {
  clean_up(stream_.context(), [&] { stream_.synchronize(); });
  destroy(stream_.context(), findings_);
}

bool Kernels::has(Routine routine) {
  constexpr std::array solvers{Routine::getrf, Routine::getrs, Routine::getri,
                               Routine::potrf, Routine::potrs, Routine::potri};
  if (is_batch(routine)) {
    return has_batch(routine);
  }
  if (describe(routine).has(Trait::indefinite)) {
    return has_indefinite(routine);
  }
  return !describe(routine).is_lapack() || std::ranges::count(solvers, routine) > 0 ||
         has_decomposition(routine) || routine == Routine::distances;
}

// The pedantic mode overrules the environment. It costs single precision nothing, but would keep
// FP64 off the tensor cores.
cublasMath_t Kernels::math_for(ScalarType scalar) const {
  return is_single(scalar) || is_double_at_risk_ ? CUBLAS_PEDANTIC_MATH : CUBLAS_DEFAULT_MATH;
}

bool Kernels::is_own_lu(const Call& call) const {
  return call.routine == Routine::getrf && call.method != Method::lu &&
         LookAheadLu::can_factor(call, installation_.cluster);
}

cusolverDnHandle_t Kernels::solver() {
  if (!solver_ || !params_) {
    constexpr const char* step = "starting cuSOLVER";
    solver_.emplace(stream_.context().id, [&] {
      return make<Owner<cusolverDnHandle_t, cusolverDnDestroy>>(step, cusolverDnCreate).release();
    });
    check(cusolverDnSetStream(solver_->get(), stream_.get()), step);
    params_ = make<decltype(params_)>(step, cusolverDnCreateParams);
  }
  return solver_->get();
}

Solver Kernels::solver_with_params() {
  return {solver(), params_.get(), blas_.get(), stream_.get()};
}

Solver Kernels::solver_for_batch(const Call& call) {
  return batch_needs_cusolver(call)
             ? solver_with_params()
             : Solver{nullptr, nullptr, blas_for(call.scalar), stream_.get()};
}

template <class T>
WorkspaceSize Kernels::workspace_size(const Call& call) {
  if (finds_distances(call)) {
    return {};
  }
  if (breakeven::has(call, Trait::indefinite)) {
    return indefinite_workspace(solver_with_params(), call);
  }
  if (pipeline_of(call) == Pipeline::decomposition) {
    return decomposition_workspace(solver_with_params(), call);
  }
  if (is_batch(call.routine)) {
    return batch_workspace(solver_for_batch(call), call);
  }
  using F = Functions<T>;
  constexpr const char* step = "sizing cuSOLVER's work space";
  const Arguments<T> x(call);
  WorkspaceSize size;
  if (call.routine == Routine::gram || call.routine == Routine::getri) {
    size.device_bytes = call.n * (call.routine == Routine::gram ? call.k : call.n) * sizeof(T);
  } else if (call.routine == Routine::getrf && !is_own_lu(call)) {
    auto* handle = solver();
    check(cusolverDnXgetrf_bufferSize(handle, params_.get(), call.m, call.n, F::type, x.a,
                                      call.a.ld, F::type, &size.device_bytes, &size.host_bytes),
          step);
  } else if (call.routine == Routine::potrf) {
    auto* handle = solver();
    check(cusolverDnXpotrf_bufferSize(handle, params_.get(), x.fill, call.n, F::type, x.a,
                                      call.a.ld, F::type, &size.device_bytes, &size.host_bytes),
          step);
  } else if (call.routine == Routine::potri) {
    // Device::fitness_for has checked that these fit. A negative count becomes a size that no
    // allocation can meet.
    int count = 0;
    check(F::potri_size(solver(), x.fill, static_cast<int>(call.n), x.a,
                        static_cast<int>(call.a.ld), &count),
          step);
    size.device_bytes = static_cast<std::size_t>(count) * sizeof(T);
  }
  return size;
}

template <class T>
cublasStatus_t Kernels::launch_blas(const Call& call, const device::Workspace& workspace) {
  using F = Functions<T>;
  const Arguments<T> x(call);
  cublasHandle_t blas = blas_for(call.scalar);
  const auto [m, n, k] = std::array{call.m, call.n, call.k};
  const auto [lda, ldb, ldc] = std::array{call.a.ld, call.b.ld, call.c.ld};
  switch (call.routine) {
    case Routine::gemm:
      return launch_gemm(blas, call);
    case Routine::gemv:
      return F::gemv(blas, x.op_a, m, n, &x.alpha, x.a, lda, x.b, 1, &x.beta, x.c, 1);
    case Routine::symv:
    case Routine::hemv:
      return F::hemv(blas, x.fill, n, &x.alpha, x.a, lda, x.b, 1, &x.beta, x.c, 1);
    case Routine::trmv:
      return F::trmv(blas, x.fill, x.op_a, x.diag, n, x.a, lda, x.b, 1);
    case Routine::trsv:
      return F::trsv(blas, x.fill, x.op_a, x.diag, n, x.a, lda, x.b, 1);
    case Routine::symm:
    case Routine::hemm:
      return (call.routine == Routine::symm ? F::symm : F::hemm)(
          blas, x.side, x.fill, m, n, &x.alpha, x.a, lda, x.b, ldb, &x.beta, x.c, ldc);
    case Routine::syrk:
      return F::syrk(blas, x.fill, x.op_a, n, k, &x.alpha, x.a, lda, &x.beta, x.c, ldc);
    case Routine::herk:
      return F::herk(blas, x.fill, x.op_a, n, k, &x.real_alpha, x.a, lda, &x.real_beta, x.c, ldc);
    case Routine::syr2k:
      return F::syr2k(blas, x.fill, x.op_a, n, k, &x.alpha, x.a, lda, x.b, ldb, &x.beta, x.c, ldc);
    case Routine::her2k:
      return F::her2k(blas, x.fill, x.op_a, n, k, &x.alpha, x.a, lda, x.b, ldb, &x.real_beta, x.c,
                      ldc);
    case Routine::trmm:
      return F::trmm(blas, x.side, x.fill, x.op_a, x.diag, m, n, &x.alpha, x.a, lda, x.b, ldb, x.b,
                     ldb);
    case Routine::trsm:
      return F::trsm(blas, x.side, x.fill, x.op_a, x.diag, m, n, &x.alpha, x.a, lda, x.b, ldb);
    case Routine::gram: {
      const Access a = accesses(call).a;
      auto* weighted = reinterpret_cast<typename F::Value*>(workspace.data);
      const auto side = call.trans_a == Transpose::none ? CUBLAS_SIDE_RIGHT : CUBLAS_SIDE_LEFT;
      check(F::dgmm(blas, side, a.rows, a.cols, x.a, lda, x.b, 1, weighted, a.rows), "weighting");
      return F::herkx(blas, x.fill, x.op_a, n, k, &x.alpha, x.a, lda, weighted, a.rows,
                      &x.real_beta, x.c, ldc);
    }
    default:
      return CUBLAS_STATUS_NOT_SUPPORTED;
  }
}

// Solves x a = I, as LAPACK does, so that the same residual is the small one.
template <class T>
void Kernels::invert_lu(const Call& call, const device::Workspace& workspace) {
  const auto n = static_cast<std::size_t>(call.n);
  const std::vector<T> ones(n, T{1});
  stream_.zero(workspace.data, n * n * sizeof(T));
  stream_.upload({workspace.data, (n + 1) * sizeof(T), storage_of(ones.data(), 1).data, sizeof(T),
                  sizeof(T), n});
  stream_.synchronize();
  Call solve = call;
  solve.routine = Routine::getrs;
  solve.trans_a = Transpose::transpose;
  solve.k = call.n;
  solve.b = {workspace.data, call.n};
  launch(solve, workspace);
  copy(call.scalar, call.n, call.n, solve.b, call.a, Transpose::transpose);
}

template <class T>
cusolverStatus_t Kernels::launch_solver(const Call& call, const device::Workspace& workspace) {
  constexpr auto type = Functions<T>::type;
  const Arguments<T> x(call);
  const WorkspaceSize size = workspace_size<T>(call);
  if (size.host_bytes > host_workspace_.max_size()) {
    return CUSOLVER_STATUS_ALLOC_FAILED;
  }
  host_workspace_.resize(std::max(host_workspace_.size(), size.host_bytes));
  cusolverDnHandle_t handle = solver();
  cusolverDnParams_t params = params_.get();
  switch (call.routine) {
    case Routine::getrf:
      return cusolverDnXgetrf(handle, params, call.m, call.n, type, x.a, call.a.ld, x.pivots, type,
                              workspace.data, size.device_bytes, host_workspace_.data(),
                              size.host_bytes, workspace.info);
    case Routine::getrs:
      return cusolverDnXgetrs(handle, params, x.op_a, call.n, call.k, type, x.a, call.a.ld,
                              x.pivots, type, x.b, call.b.ld, workspace.info);
    case Routine::getri:
      invert_lu<T>(call, workspace);
      return CUSOLVER_STATUS_SUCCESS;
    case Routine::potrf:
      return cusolverDnXpotrf(handle, params, x.fill, call.n, type, x.a, call.a.ld, type,
                              workspace.data, size.device_bytes, host_workspace_.data(),
                              size.host_bytes, workspace.info);
    case Routine::potrs:
      return cusolverDnXpotrs(handle, params, x.fill, call.n, call.k, type, x.a, call.a.ld, type,
                              x.b, call.b.ld, workspace.info);
    case Routine::potri:
      return Functions<T>::potri(handle, x.fill, static_cast<int>(call.n), x.a,
                                 static_cast<int>(call.a.ld),
                                 reinterpret_cast<decltype(x.a)>(workspace.data),
                                 static_cast<int>(size.device_bytes / sizeof(T)), workspace.info);
    default:
      return (breakeven::has(call, Trait::indefinite) ? run_indefinite : decompose)(
          solver_with_params(), call, workspace, size, host_workspace_.data());
  }
}

std::size_t Kernels::workspace_bytes(const Call& call) {
  const Current current(stream_.context());
  return with_scalar(call.scalar,
                     [&]<class T>(T /*type*/) { return workspace_size<T>(call).device_bytes; });
}

void Kernels::launch(const Call& call, const device::Workspace& workspace) {
  const Current current(stream_.context());
  static constinit std::mutex turn;
  std::unique_lock lock(turn, std::defer_lock);
  if (needs(Remedy::one_at_a_time, installation_, call)) {
    lock.lock();
  }
  if (is_batch(call.routine)) {
    return launch_batch(solver_for_batch(call), call, workspace, host_workspace_);
  }
  if (is_own_lu(call)) {
    LookAheadLu& lu = lu_ ? *lu_ : lu_.emplace(stream_, blas_, installation_.cluster);
    return lu.factor(call, math_for(call.scalar), workspace.info);
  }
  if (finds_norms(call)) {
    return check(launch_norms(stream_.get(), {call.a.data, call.c.data, call.a.ld, call.m, call.n,
                                              call.trans_a == Transpose::none,
                                              is_single(call.scalar), is_complex(call.scalar)}),
                 "finding norms");
  }
  if (finds_distances(call)) {
    return check(launch_distances(stream_.get(), distance_task(call), is_single(call.scalar)),
                 "finding distances");
  }
  if (is_narrow_getrs(call)) {
    return solve_narrow(stream_, blas_for(call.scalar), call, workspace.info);
  }
  if (call.method == Method::emulated &&
      try_emulated_gemm(stream_, blas_, installation_, call, workspace)) {
    return;
  }
  const RoutineSpec& routine = spec_of(call);
  with_scalar(call.scalar, [&]<class T>(T /*type*/) {
    if (routine.is_lapack()) {
      check(launch_solver<T>(call, workspace), routine.name().data());
    } else {
      check(launch_blas<T>(call, workspace), routine.name().data());
    }
  });
}

void Kernels::copy(ScalarType scalar, Index rows, Index cols, Storage from, Storage to,
                   Transpose op) {
  const Current current(stream_.context());
  with_scalar(scalar,
              [&]<class T>(T /*type*/) { copy_matrix<T>(blas_.get(), rows, cols, from, to, op); });
}

void Kernels::add_mirror(ScalarType scalar, Index order, Storage from, Storage to, Transpose op,
                         double weight) {
  const Current current(stream_.context());
  with_scalar(scalar, [&]<class T>(T /*type*/) {
    const Arguments<T> x({.trans_a = op, .alpha = weight, .a = from, .c = to});
    check(Functions<T>::geam(blas_.get(), CUBLAS_OP_N, x.op_a, order, order, &x.alpha, x.a, from.ld,
                             &x.alpha, x.a, from.ld, x.c, to.ld),
          "mirroring");
  });
}

void Kernels::swap_rows(ScalarType scalar, Storage matrix, Index cols, Pivots pivots, Index count) {
  const Current current(stream_.context());
  interchange_rows(stream_.get(), scalar, matrix, cols, pivots, {0, count});
}

void Kernels::survey(const device::SurveyedBlock& block) {
  const Current current(stream_.context());
  check(launch_survey(stream_.get(),
                      {block.matrix.data, block.matrix.ld, block.rows, block.cols,
                       is_single(block.scalar), is_complex(block.scalar), block.part != Part::upper,
                       block.part != Part::lower, block.first_number, block.height, &findings()}),
        "surveying a result");
}

Survey& Kernels::findings() {
  if (!findings_) {
    const Current current(stream_.context());
    void* memory = nullptr;
    check(cudaHostAlloc(&memory, sizeof(Survey), cudaHostAllocMapped), "pinning memory");
    findings_.reset(new (memory) Survey);
  }
  return *findings_;
}

bool Kernels::all_finite(ScalarType scalar, const std::byte* data, Index count) {
  const Current current(stream_.context());
  return with_scalar(scalar, [&]<class T>(T /*type*/) {
    const auto* values = reinterpret_cast<const typename Functions<T>::Value*>(data);
    Real<T> sum = 0;
    check(Functions<T>::asum(blas_.get(), count, values, 1, &sum), "checking a result");
    return std::isfinite(sum);
  });
}

double Kernels::largest_magnitude(ScalarType scalar, const std::byte* data, Index count) {
  const Current current(stream_.context());
  return with_scalar(scalar, [&]<class T>(T value) -> double {
    const auto* values = reinterpret_cast<const typename Functions<T>::Value*>(data);
    Index position = 1;
    check(Functions<T>::iamax(blas_.get(), count, values, 1, &position), "inspecting a matrix");
    stream_.download({reinterpret_cast<std::byte*>(&value), sizeof(T),
                      data + (position - 1) * sizeof(T), sizeof(T), sizeof(T)});
    stream_.synchronize();
    return std::abs(value);
  });
}

}  // namespace breakeven::cuda
