#pragma once

#include "host/executor.hpp"
#include "offload/attempt.hpp"

#include <functional>

namespace breakeven::offload {

/// One way of running a call on the device, with its way of finishing on the host.
class Run {
 public:
  virtual ~Run() = default;

  /// Throws DeviceError, Unusual or std::bad_alloc if it cannot finish.
  virtual void on_device(Attempt& attempt) = 0;

  /// After a failure and Attempt::abort(): whether any result has reached the caller's memory.
  [[nodiscard]] virtual bool has_committed() const = 0;

  /// Likewise: whether it has written over an input, though it has committed nothing. Only a
  /// caller that has an own call may let that happen.
  [[nodiscard]] virtual bool has_spoiled_input() const { return false; }

  /// Computes what is missing, and nothing twice. Returns LAPACK's `info`.
  virtual Index finish_on_host(const host::Executor& host) = 0;
};

/// Level-3 routines: a schedule of tiles whose uploads, kernels and downloads overlap.
std::unique_ptr<Run> tiled_run(const Call& call);

/// Level 2, and products of matrices that have twins: one kernel on whole operands.
std::unique_ptr<Run> direct_run(const Call& call, int threads);

/// LAPACK routines: nothing is written until the whole result has passed its checks.
std::unique_ptr<Run> solver_run(const Call& call, int threads);

using MakeRun = std::function<std::unique_ptr<Run>(const Call&)>;

/// A call that needs_turning(): its operands cross as they are stored, and the run of `plain` then
/// has them as twins.
std::unique_ptr<Run> turning_run(const Call& call, MakeRun plain, int threads);

/// That of the call's method.
std::unique_ptr<Run> run_of_method(const Call& call, const host::Executor& host, int threads);

}  // namespace breakeven::offload
