#include "cuda/batches.hpp"

#include "cuda/arguments.hpp"
#include "cuda/item_kernels.hpp"
#include "routines/batch.hpp"

#include <span>

// Weak, so that the back end still builds and loads with a cuSOLVER that lacks them.
// NOLINTBEGIN(readability-*)
extern "C" {
[[gnu::weak]] cusolverStatus_t cusolverDnXsyevBatched_bufferSize(
    cusolverDnHandle_t, cusolverDnParams_t, cusolverEigMode_t, cublasFillMode_t, int64_t,
    cudaDataType, const void*, int64_t, cudaDataType, const void*, cudaDataType, size_t*, size_t*,
    int64_t);
[[gnu::weak]] cusolverStatus_t cusolverDnXsyevBatched(cusolverDnHandle_t, cusolverDnParams_t,
                                                      cusolverEigMode_t, cublasFillMode_t, int64_t,
                                                      cudaDataType, void*, int64_t, cudaDataType,
                                                      void*, cudaDataType, void*, size_t, void*,
                                                      size_t, int*, int64_t);
}
// NOLINTEND(readability-*)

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

Items adjoint(Items items) {
  std::swap(items.row_step, items.col_step);
  items.is_conjugated = !items.is_conjugated;
  return items;
}

/// The vendor's kernels work in place on column-major items, so they get copies in the work space.
/// An upper triangle is copied as the lower one of the adjoint. A group is small enough for ints.
template <class T>
class Factorizer {
 public:
  Factorizer(const Solver& solver, const Call& call)
      : solver_(solver),
        call_(call),
        n_(static_cast<int>(call.n)),
        cols_(static_cast<int>(result_columns(call))),
        count_(static_cast<int>(call.batch)),
        kind_(items_have(call, Trait::lu)         ? Factorization::lu
              : items_have(call, Trait::cholesky) ? Factorization::cholesky
                                                  : Factorization::eigen),
        side_cols_(std::max(kind_ == Factorization::lu ? cols_ : 0, scratch_columns)) {
    if (kind_ == Factorization::eigen) {
      check(cusolverDnXsyevBatched_bufferSize(
                solver.handle, solver.params, mode(), lower, n_, F::type, call.a.data, n_, real,
                call.values.data, F::type, &vendors_.device_bytes, &vendors_.host_bytes, count_),
            "sizing cuSOLVER's work space");
    }
  }

  [[nodiscard]] WorkspaceSize size() const {
    return {offset_of(Room::vendors) + vendors_.device_bytes, vendors_.host_bytes};
  }

  void run(std::byte* work, std::byte* host) {
    work_ = work;
    const Items a = items(call_.a, n_, call_.trans_a);
    const Items c = items(call_.c, cols_, call_.trans_b);
    const Items factors = items({at<std::byte>(Room::factors), call_.n * n_}, n_);
    const Items sides = items({at<std::byte>(Room::sides), call_.n * side_cols_}, side_cols_);
    const bool is_lu = kind_ == Factorization::lu;
    const bool is_upper = !is_lu && call_.triangle == Triangle::upper;
    const Items input = is_upper ? adjoint(a) : a;
    arrange({input, factors, n_, n_, is_lu ? Form::same : Form::hermitian,
             at<void*>(Room::factor_addresses)});
    const Items b = items(call_.b, cols_, call_.trans_b);
    const Form form_of_b = accesses(call_).b.used() ? Form::same : Form::identity;
    if (is_lu) {
      arrange({b, sides, n_, cols_, form_of_b, at<void*>(Room::side_addresses)});
      solve();
      arrange({sides, c, n_, cols_});
    } else if (kind_ == Factorization::cholesky) {
      check(F::potrf_batch(solver_.handle, lower, n_, at<Value*>(Room::factor_addresses), n_,
                           at<int>(Room::infos), count_),
            name());
      arrange({factors, is_upper ? adjoint(c) : c, n_, n_, Form::lower});
    } else {
      check(cusolverDnXsyevBatched(solver_.handle, solver_.params, mode(), lower, n_, F::type,
                                   factors.data, n_, real, call_.values.data, F::type,
                                   at<std::byte>(Room::vendors), vendors_.device_bytes, host,
                                   vendors_.host_bytes, at<int>(Room::infos), count_),
            name());
      arrange({factors, c, n_, cols_});
    }
    Items values = items(call_.values, 1);
    values.is_complex = false;
    check(launch_examine(solver_.stream, count_,
                         {kind_, n_, input, factors, c, cols_, values, b, form_of_b,
                          call_.host_factors_otherwise, sides, at<int>(Room::infos),
                          call_.tau.as<ItemFindings>()}),
          name());
  }

 private:
  using F = Functions<T>;
  using Value = typename F::Value;
  static constexpr auto real = Functions<Real<T>>::type;
  static constexpr auto lower = CUBLAS_FILL_MODE_LOWER;

  /// The parts of the work space, in order.
  enum class Room : std::uint8_t {
    factors,
    sides,
    factor_addresses,
    side_addresses,
    infos,
    pivots,
    vendors
  };

  [[nodiscard]] std::size_t offset_of(Room room) const {
    const std::size_t n = n_;
    const std::array<std::size_t, 6> item_bytes{n * n * sizeof(T), n * side_cols_ * sizeof(T),
                                                sizeof(void*),     sizeof(void*),
                                                sizeof(int),       n * sizeof(int)};
    std::size_t offset = 0;
    for (const std::size_t bytes : std::span(item_bytes).first(static_cast<std::size_t>(room))) {
      offset += round_up(static_cast<Index>(bytes) * count_, 256);
    }
    return offset;
  }

  template <class Element>
  [[nodiscard]] Element* at(Room room) const {
    return reinterpret_cast<Element*>(work_ + offset_of(room));
  }

  [[nodiscard]] const char* name() const { return spec_of(call_).name().data(); }

  [[nodiscard]] cusolverEigMode_t mode() const {
    return is_values_only(call_) ? CUSOLVER_EIG_MODE_NOVECTOR : CUSOLVER_EIG_MODE_VECTOR;
  }

  [[nodiscard]] Items items(Storage batch, int cols, Transpose op = Transpose::none) const {
    const bool is_turned = op != Transpose::none;
    return {.data = batch.data,
            .item_step = batch.ld,
            .row_step = is_turned ? cols : 1,
            .col_step = is_turned ? 1 : n_,
            .is_single = is_single(call_.scalar),
            .is_complex = is_complex(call_.scalar),
            .is_conjugated = op == Transpose::adjoint};
  }

  void arrange(const Arrangement& arrangement) const {
    check(launch_arrange(solver_.stream, count_, arrangement), name());
  }

  void solve() const {
    Value** const factors = at<Value*>(Room::factor_addresses);
    int* const pivots = at<int>(Room::pivots);
    int bad_argument = 0;
    check(F::getrf_batch(solver_.blas, n_, factors, n_, pivots, at<int>(Room::infos), count_),
          name());
    check(F::getrs_batch(solver_.blas, CUBLAS_OP_N, n_, cols_, factors, n_, pivots,
                         at<Value*>(Room::side_addresses), n_, &bad_argument, count_),
          name());
  }

  const Solver& solver_;
  const Call& call_;
  int n_;
  int cols_;
  int count_;
  Factorization kind_;
  /// Of the right-hand sides, which afterwards are the examination's scratch.
  int side_cols_;
  WorkspaceSize vendors_;
  std::byte* work_ = nullptr;
};

}  // namespace

bool has_batch(Routine routine) {
  return routine != Routine::syevd_batch || cusolverDnXsyevBatched != nullptr;
}

bool batch_needs_cusolver(const Call& call) {
  return items_have(call, Trait::cholesky) || items_have(call, Trait::eigenvalues);
}

WorkspaceSize batch_workspace(const Solver& solver, const Call& call) {
  return with_scalar(call.scalar, [&]<class T>(T /*type*/) {
    return has(call, Trait::factors_items) ? Factorizer<T>(solver, call).size() : WorkspaceSize{};
  });
}

void launch_batch(const Solver& solver, const Call& call, const device::Workspace& workspace,
                  std::vector<std::byte>& host_workspace) {
  with_scalar(call.scalar, [&]<class T>(T /*type*/) {
    if (!has(call, Trait::factors_items)) {
      multiply_batch<T>(solver.blas, call);
      return;
    }
    Factorizer<T> factorizer(solver, call);
    host_workspace.resize(std::max(host_workspace.size(), factorizer.size().host_bytes));
    factorizer.run(workspace.data, host_workspace.data());
  });
}

}  // namespace breakeven::cuda
