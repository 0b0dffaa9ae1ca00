#include "api/context_access.hpp"
#include "api/operands.hpp"
#include "fleet/exit_gate.hpp"
#include "system/guards.hpp"

#include <breakeven/transfer.hpp>

namespace breakeven {
namespace detail {

/// A buffer's memory: from a pool, or with no device from the heap.
struct Memory {
  Memory() = default;
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;

  ~Memory() {
    if (!lease) {
      return;
    }
    try {
      const fleet::ExitPass pass;
      check_usable(pass);
      device->runtime().fence(lease);
    } catch (const std::exception&) {
      lease.abandon();
    }
  }

  void check_usable(const fleet::ExitPass& pass) const {
    if (!pass || generation != system::fork_generation()) {
      throw DeviceError("the device cannot be used during exit, or after a fork");
    }
  }

  std::shared_ptr<offload::ActiveDevice> device;
  transfer::Pool::Lease lease;
  host::Matrix heap;
  Limits limits;
  unsigned generation = system::fork_generation();
};

struct Copy {
  Copy() = default;
  Copy(const Copy&) = delete;
  Copy& operator=(const Copy&) = delete;

  ~Copy() {
    try {
      wait();
    } catch (const std::exception&) {
      // Nobody is left to tell.
    }
  }

  void wait() const {
    const fleet::ExitPass pass;
    memory->check_usable(pass);
    if (job) {
      memory->device->runtime().wait(*job);
    }
  }

  std::shared_ptr<Memory> memory;
  transfer::JobPtr job;
};

Buffer allocate(Context& ctx, MemorySpace space, Index rows, Index cols, ScalarType scalar,
                std::string_view tag) {
  engine::Engine& engine = ContextAccess::engine(ctx);
  auto memory = std::make_shared<Memory>();
  Operand extent = col_major(reinterpret_cast<const float*>(memory.get()), rows, cols);
  extent.scalar = scalar;
  api::check_extent("allocate", {"the buffer", extent});
  const bool is_served = fleet::is_served(engine.options);
  if (is_served && space == MemorySpace::device) {
    throw InvalidArgument("allocate: a Context that uses the GPU server has no device memory");
  }
  const fleet::ExitPass pass;
  if (pass && !is_served && space != MemorySpace::host && engine.options.mode != Mode::cpu) {
    memory->device = engine.fleet.leader().start();
  }
  if (memory->device) {
    memory->limits = engine.limits(0);
    memory->lease = memory->device->runtime().pool(space).take(
        static_cast<std::size_t>(rows * cols * element_bytes(scalar)), tag);
    return {memory, memory->lease.data(), space};
  }
  if (space == MemorySpace::device) {
    const std::vector<UnusedDevice> unused = ctx.report().unused;
    throw DeviceError("allocate: no device is in use: " +
                      (unused.empty() ? "the program is exiting" : unused.front().reason));
  }
  memory->heap = host::Matrix(rows, cols, scalar);
  return {memory, memory->heap.storage().data, MemorySpace::host};
}

Transfer start_copy(const std::shared_ptr<Memory>& memory, Operand source, Operand destination) {
  const bool is_upload = destination.space == MemorySpace::device;
  const std::string_view name = is_upload ? "upload" : "download";
  const Operand& host = is_upload ? source : destination;
  const Operand& device = is_upload ? destination : source;
  api::check_extent(name, {"the host matrix", host});
  api::check_on_host(name, {"the host matrix", host});
  api::check_contiguous(name, {"the host matrix", host});
  api::check_same_shape(name, {"the host matrix", host}, {"the buffer", device});
  if (!memory || host.order != Order::col_major || host.conjugated) {
    throw InvalidArgument(std::string(name) +
                          (memory ? ": the host matrix must be column-major and not conjugated"
                                  : ": the buffer has been moved from"));
  }
  const fleet::ExitPass pass;
  memory->check_usable(pass);
  transfer::Request request{
      {api::storage_of(host), api::storage_of(device), host.rows, host.cols, host.scalar},
      staging_for(static_cast<double>(host.rows * host.cols * element_bytes(host.scalar)),
                  memory->limits)};
  request.staging.team = std::max(request.staging.team, 2);  // The caller is not helping yet.
  auto copy = std::make_shared<Copy>();
  copy->memory = memory;
  transfer::Runtime& runtime = memory->device->runtime();
  copy->job = is_upload ? runtime.upload(request) : runtime.download(request);
  return Transfer(std::move(copy));
}

}  // namespace detail

Transfer::Transfer(std::shared_ptr<detail::Copy> copy) : copy_(std::move(copy)) {}

bool Transfer::done() const {
  if (!copy_) {
    return true;
  }
  try {
    const fleet::ExitPass pass;
    copy_->memory->check_usable(pass);
    return copy_->job->arrived();
  } catch (const DeviceError&) {
    return true;
  }
}

void Transfer::wait() const {
  if (copy_) {
    copy_->wait();
  }
}

TransferStatistics transfer_statistics(const Context& ctx) {
  return detail::ContextAccess::engine(ctx).fleet.leader().statistics();
}

void release_cached_memory(Context& ctx) {
  const fleet::ExitPass pass;
  if (const auto device = detail::ContextAccess::engine(ctx).fleet.leader().started();
      pass && device) {
    device->runtime().pool(MemorySpace::pinned).trim();
    device->runtime().pool(MemorySpace::device).trim();
  }
}

}  // namespace breakeven
