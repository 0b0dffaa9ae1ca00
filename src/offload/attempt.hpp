#pragma once

#include "offload/active_device.hpp"

#include <breakeven/decision.hpp>

namespace breakeven::offload {

/// Thrown inside a pipeline when the numbers are the host's business.
struct Unusual {
  Redo redo;
};

/// The device resources of one call, and the one way to end it after a failure.
class Attempt {
 public:
  /// With `timed`, it measures its kernels with device events.
  Attempt(ActiveDevice& device, Method method, const Tiling& tiling, bool timed)
      : device_(device), method_(method), tiling_(tiling), timed_(timed) {}

  /// Takes a lane, and memory for the tiling and `extra_bytes` more.
  void begin(std::size_t extra_bytes = 0);

  /// Takes only a lane, if it has none yet, for a pipeline that learns what memory it needs as it
  /// goes.
  void begin_with_no_memory();

  /// A device matrix in memory of its own, until the attempt ends.
  Storage take(Index rows, Index cols, ScalarType scalar);

  /// Gives one of those back early. The device must have finished with it.
  void release(Storage taken);

  /// Work space for one more kernel, in place of what the earlier ones had if that is too small.
  void grow_workspace(const Call& kernel);

  /// A device matrix, out of the memory that begin() took.
  Storage carve(Index rows, Index cols, ScalarType scalar);

  /// Work space that serves each of `kernels`. Call it after the last carve().
  void reserve_workspace(const std::vector<Call>& kernels);

  transfer::JobPtr upload(const transfer::Block& block, bool inspect);
  transfer::JobPtr download(const transfer::Block& block, bool backward = false);

  /// Gets the pages of a large output ready while the inputs travel, if they are fresh: the first
  /// touch of a page costs more than the copy into it. Null if there is nothing to do.
  transfer::JobPtr prepare_pages(Storage output, const Access& access, ScalarType scalar);

  /// Orders later kernels after an upload that has settled. Throws if it failed or, where it was
  /// inspected, if it is not finite.
  void use(const transfer::Job& upload);

  /// By the attempt's method, which may make several kernels of it.
  void launch(const Call& kernel, std::int32_t* info = nullptr);
  void launch_whole(const Call& kernel, std::int32_t* info = nullptr);

  /// As the device's Kernels. The findings are of this attempt's surveys alone.
  void survey(const device::SurveyedBlock& block);
  [[nodiscard]] Survey findings() const;

  /// The largest magnitude in a block's twin; infinity if it is not finite.
  double inspect_twin(transfer::Block block);

  /// A resident matrix's twin may then hold part of a result, and no longer its input.
  void note_write_to(const Storage& output) {
    wrote_twin_ = wrote_twin_ || (output.twin != nullptr && output.residence != nullptr);
  }
  [[nodiscard]] bool wrote_twin() const { return wrote_twin_; }

  /// Stops the transfers and waits until the device has let go of everything. If it does not
  /// answer, it is retired.
  void abort(const std::exception_ptr& reason);

  /// The kernels' time, once they have ended. 0 unless timed.
  [[nodiscard]] double kernel_seconds() const;

  [[nodiscard]] Method method() const { return method_; }
  void fall_back_to(Method method) { method_ = method; }

  [[nodiscard]] const Tiling& tiling() const { return tiling_; }
  [[nodiscard]] transfer::Runtime& runtime() const { return device_.runtime(); }
  [[nodiscard]] Lane& lane() const { return *lane_; }

 private:
  void mark_time();
  [[nodiscard]] std::size_t workspace_bytes(const Call& kernel) const;

  ActiveDevice& device_;
  Method method_;
  Tiling tiling_;
  bool timed_;
  bool wrote_twin_ = false;
  Survey* findings_ = nullptr;
  ActiveDevice::LaneLease lane_{nullptr, {}};
  transfer::Pool::Lease memory_;
  transfer::Pool::Lease overflow_;
  std::vector<transfer::Pool::Lease> taken_;
  std::size_t carved_bytes_ = 0;
  device::Workspace workspace_;
  std::vector<transfer::JobPtr> jobs_;
  std::vector<std::unique_ptr<device::Event>> marks_;
};

}  // namespace breakeven::offload
