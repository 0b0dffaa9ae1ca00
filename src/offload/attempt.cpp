#include "offload/attempt.hpp"

#include "offload/emulation.hpp"
#include "transfer/host_memory.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <stdexcept>

namespace breakeven::offload {
namespace {

/// The vendor's kernels are fastest on matrices that start on such a boundary.
constexpr Index alignment = 256;
/// More than any pipeline carves.
constexpr Index most_buffers = 16;

}  // namespace

void Attempt::begin_with_no_memory() {
  if (!lane_) {
    lane_ = device_.take_lane();
  }
}

void Attempt::begin(std::size_t extra_bytes) {
  begin_with_no_memory();
  const std::size_t bytes =
      static_cast<std::size_t>(tiling_.device_bytes) + extra_bytes + most_buffers * alignment;
  memory_ = runtime().pool(MemorySpace::device).take(bytes, "operands");
}

Storage Attempt::carve(Index rows, Index cols, ScalarType scalar) {
  const Storage storage{memory_.data() + carved_bytes_, std::max<Index>(rows, 1)};
  carved_bytes_ += round_up(rows * cols * element_bytes(scalar), alignment);
  if (carved_bytes_ > memory_.bytes()) {
    throw std::logic_error("a pipeline needs more memory than its tiling says");
  }
  return storage;
}

Storage Attempt::take(Index rows, Index cols, ScalarType scalar) {
  taken_.push_back(runtime()
                       .pool(MemorySpace::device)
                       .take(transfer::bytes_of(rows * cols, scalar), "operands"));
  return {taken_.back().data(), std::max<Index>(rows, 1)};
}

void Attempt::release(Storage taken) {
  std::erase_if(taken_,
                [&](const transfer::Pool::Lease& lease) { return lease.data() == taken.data; });
}

std::size_t Attempt::workspace_bytes(const Call& kernel) const {
  return std::max(lane_->kernels->workspace_bytes(kernel),
                  static_cast<std::size_t>(tiling_.emulation_bytes));
}

void Attempt::grow_workspace(const Call& kernel) {
  const std::size_t bytes = workspace_bytes(kernel);
  if (bytes <= workspace_.bytes) {
    return;
  }
  if (overflow_) {
    lane_->stream->synchronize();
    overflow_ = {};
  }
  overflow_ = runtime().pool(MemorySpace::device).take(bytes, "work space");
  workspace_ = {overflow_.data(), bytes};
}

void Attempt::reserve_workspace(const std::vector<Call>& kernels) {
  for (const Call& kernel : kernels) {
    workspace_.bytes = std::max(workspace_.bytes, workspace_bytes(kernel));
  }
  workspace_.data = memory_.data() + carved_bytes_;
  if (workspace_.bytes > memory_.bytes() - carved_bytes_) {
    overflow_ = runtime().pool(MemorySpace::device).take(workspace_.bytes, "work space");
    workspace_.data = overflow_.data();
  }
}

// The kernels that look for a largest element take only contiguous ones.
double Attempt::inspect_twin(transfer::Block block) {
  const Index count = block.rows * block.cols;
  const std::byte* data = block.host.twin;
  const bool is_contiguous =
      block.part == Part::full && (block.cols == 1 || block.host.twin_ld == block.rows);
  if (!is_contiguous) {
    block.device = take(block.rows, block.cols, block.scalar);
    data = block.device.data;
    runtime().zero(block.device.data, transfer::bytes_of(count, block.scalar));
    use(*upload(block, false));
  }
  const double largest = lane_->kernels->all_finite(block.scalar, data, count)
                             ? lane_->kernels->largest_magnitude(block.scalar, data, count)
                             : INFINITY;
  if (!is_contiguous) {
    release(block.device);
  }
  return largest;
}

transfer::JobPtr Attempt::upload(const transfer::Block& block, bool inspect) {
  const bool has_twin = block.host.twin != nullptr && block.rows > 0 && block.cols > 0;
  const double largest = inspect && has_twin ? inspect_twin(block) : 0;
  transfer::JobPtr& job = jobs_.emplace_back();
  job = runtime().upload({.block = block, .staging = tiling_.staging, .inspect = inspect});
  if (has_twin) {
    job->largest_magnitude = largest;
  }
  return job;
}

transfer::JobPtr Attempt::download(const transfer::Block& block, bool backward) {
  note_write_to(block.host);
  transfer::JobPtr& job = jobs_.emplace_back();
  return job =
             runtime().download({.block = block, .staging = tiling_.staging, .backward = backward});
}

transfer::JobPtr Attempt::prepare_pages(Storage output, const Access& access, ScalarType scalar) {
  const auto bytes = static_cast<std::size_t>(access.rows * access.cols * element_bytes(scalar));
  if (output.twin != nullptr || !access.written || access.read || access.part != Part::full ||
      output.ld != access.rows || bytes < 2 * slot_bytes ||
      !transfer::is_untouched(output.data, bytes)) {
    return nullptr;
  }
  transfer::JobPtr& job = jobs_.emplace_back();
  return job = runtime().prepare_pages(
             {{output, {}, access.rows, access.cols, scalar}, tiling_.staging});
}

void Attempt::use(const transfer::Job& upload) {
  upload.check();
  if (!std::isfinite(upload.largest_magnitude)) {
    throw Unusual{Redo::non_finite_input};
  }
  if (upload.event) {
    lane_->stream->wait_for(*upload.event);
  }
}

void Attempt::mark_time() {
  if (timed_) {
    lane_->stream->record(*marks_.emplace_back(device_.device().make_event(true)));
  }
}

void Attempt::launch(const Call& kernel, std::int32_t* info) {
  method_ == Method::emulated ? launch_emulated(*this, kernel, info) : launch_whole(kernel, info);
}

void Attempt::launch_whole(const Call& kernel, std::int32_t* info) {
  mark_time();
  lane_->kernels->launch(kernel, {workspace_.data, workspace_.bytes, info});
  mark_time();
}

void Attempt::survey(const device::SurveyedBlock& block) {
  if (findings_ == nullptr) {
    findings_ = &(lane_->kernels->findings() = {});
  }
  lane_->kernels->survey(block);
}

Survey Attempt::findings() const {
  if (findings_ == nullptr) {
    return {};
  }
  return {std::atomic_ref(findings_->has_non_finite), std::atomic_ref(findings_->has_subnormal),
          std::atomic_ref(findings_->zero)};
}

double Attempt::kernel_seconds() const {
  double seconds = 0;
  for (std::size_t i = 0; i + 1 < marks_.size(); i += 2) {
    seconds += marks_[i + 1]->seconds_since(*marks_[i]);
  }
  return seconds;
}

void Attempt::abort(const std::exception_ptr& reason) {
  std::erase(jobs_, nullptr);
  for (const transfer::JobPtr& job : jobs_) {
    runtime().cancel(*job, reason);
  }
  for (const transfer::JobPtr& job : jobs_) {
    runtime().settle(*job);
  }
  try {
    runtime().drain();
    if (lane_) {
      lane_->stream->synchronize();
    }
  } catch (const DeviceError& error) {
    device_.retire(error.what());
    for (transfer::Pool::Lease* lease : {&memory_, &overflow_}) {
      if (*lease) {
        lease->abandon();
      }
    }
    std::ranges::for_each(taken_, &transfer::Pool::Lease::abandon);
  }
}

}  // namespace breakeven::offload
