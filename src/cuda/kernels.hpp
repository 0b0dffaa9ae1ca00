#pragma once

#include "cuda/blas_handle.hpp"
#include "cuda/decompositions.hpp"
#include "cuda/faults.hpp"
#include "cuda/look_ahead_lu.hpp"
#include "cuda/stream.hpp"

#include <optional>
#include <vector>

namespace breakeven::cuda {

/// One cuBLAS and one cuSOLVER handle. They compute in full precision, whatever the environment
/// says.
class Kernels final : public device::Kernels {
 public:
  /// `is_double_at_risk` is whether the environment asks for FP64 to be emulated.
  Kernels(Stream& stream, const Installation& installation, bool is_double_at_risk);
  ~Kernels() override;

  [[nodiscard]] static bool has(Routine routine);

  std::size_t workspace_bytes(const Call& call) override;
  void launch(const Call& call, const device::Workspace& workspace) override;
  void copy(ScalarType scalar, Index rows, Index cols, Storage from, Storage to,
            Transpose op) override;
  void add_mirror(ScalarType scalar, Index order, Storage from, Storage to, Transpose op,
                  double weight) override;
  void swap_rows(ScalarType scalar, Storage matrix, Index cols, Pivots pivots,
                 Index count) override;
  void survey(const device::SurveyedBlock& block) override;
  Survey& findings() override;
  bool all_finite(ScalarType scalar, const std::byte* data, Index count) override;
  double largest_magnitude(ScalarType scalar, const std::byte* data, Index count) override;

 private:
  [[nodiscard]] cublasMath_t math_for(ScalarType scalar) const;
  cublasHandle_t blas_for(ScalarType scalar) { return blas_.in_mode(math_for(scalar)); }
  [[nodiscard]] bool is_own_lu(const Call& call) const;
  cusolverDnHandle_t solver();
  Solver solver_with_params();
  /// It starts cuSOLVER only for a batch that needs it.
  Solver solver_for_batch(const Call& call);
  template <class T>
  WorkspaceSize workspace_size(const Call& call);
  template <class T>
  cublasStatus_t launch_blas(const Call& call, const device::Workspace& workspace);
  template <class T>
  cusolverStatus_t launch_solver(const Call& call, const device::Workspace& workspace);
  template <class T>
  void invert_lu(const Call& call, const device::Workspace& workspace);

  Stream& stream_;
  Installation installation_;
  bool is_double_at_risk_;
  BlasHandle blas_;
  std::optional<LookAheadLu> lu_;
  std::optional<Borrowed<cusolverDnHandle_t>> solver_;
  /// Empty until the solver is ready.
  Owner<cusolverDnParams_t, cusolverDnDestroyParams> params_;
  std::vector<std::byte> host_workspace_;
  /// Pinned on first need.
  Owner<Survey*, cudaFreeHost> findings_;
};

}  // namespace breakeven::cuda
