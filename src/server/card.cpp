#include "server/card.hpp"

#include "basics/units.hpp"
#include "calibration/probes.hpp"
#include "system/machine.hpp"
#include "transfer/host_memory.hpp"

#include <algorithm>

namespace breakeven::server {
namespace {

/// For the small calls that load kernels.
const transfer::RuntimeLimits own_limits{.pinned_bytes = std::size_t{8} << 20,
                                         .device_bytes = std::size_t{2} << 30};

}  // namespace

// In small steps, since no other thread can map anything meanwhile.
SharedPages::SharedPages(std::size_t bytes) : file(remote::make_shared_file(bytes)), mapping(file) {
  for (std::size_t done = 0; done < bytes; done += slot_bytes) {
    transfer::fault_in(mapping.data() + done, std::min(bytes - done, slot_bytes));
  }
}

std::size_t usual_staging_bytes() {
  constexpr Index step = 8 << 20;  // A pool rounds its requests up to a divisor of this.
  const std::size_t bytes =
      transfer::Runtime::slots_within(Options().pinned_memory.bytes / 2, system::usable_cores())
          .total_bytes();
  return round_up(static_cast<Index>(bytes), step);
}

Card::Card(std::unique_ptr<device::Device> device, std::future<std::unique_ptr<SharedPages>> pages,
           std::function<void(const std::string&)> on_loss)
    : active_(std::move(device), own_limits),
      idle_stream_(active_.device().make_stream()),
      on_loss_(std::move(on_loss)),
      instruments_(active_.device().make_instruments()) {
  auto pinned = std::async(std::launch::async, [&] { return pin(pages.get()); });
  calibration::warm_up(active_);
  try {
    spare_ = pinned.get();
    gauge_ = calibration::gauge_device(active_, ScalarType::d,
                                       {.device_bytes = own_limits.device_bytes, .threads = 1024});
  } catch (const OutOfMemory&) {
    // A client then takes fewer slots, and gauges the card itself.
  }
  active_.release_lanes();
  active_.runtime().pool(MemorySpace::device).trim();
}

void Card::join(remote::Board& board, std::size_t budget_bytes) {
  const std::lock_guard lock(mutex_);
  budgets_[&board] = budget_bytes;
  show_loaded(board);
}

void Card::show_loaded(remote::Board& board) const {
  for (std::size_t family = 0; family < family_count; ++family) {
    board.is_loaded.at(family) = loaded_[family] ? 1 : 0;
  }
}

void Card::leave(remote::Board& board) {
  const std::lock_guard lock(mutex_);
  budgets_.erase(&board);
}

BlockPtr Card::pin(std::unique_ptr<SharedPages> pages) {
  auto block = std::make_unique<Block>(
      Block{MemorySpace::pinned, pages->mapping.data(), pages->mapping.bytes(), std::move(pages)});
  {
    const std::lock_guard lock(pinning_);
    instruments_->pin(block->data, block->bytes);
  }
  return {block.release(), [this](const Block* pinned) {
            const std::unique_ptr<const Block> owner(pinned);
            const std::lock_guard lock(pinning_);
            instruments_->unpin(pinned->data);
          }};
}

BlockPtr Card::allocate_pinned(std::size_t bytes) {
  if (const std::lock_guard lock(mutex_);
      spare_ && bytes <= spare_->bytes && bytes >= spare_->bytes / 3) {
    return std::exchange(spare_, nullptr);
  }
  if (bytes > system::physical_memory_bytes() / 2) {
    throw OutOfMemory("pinning memory: that is more than half of the host's");
  }
  return pin(std::make_unique<SharedPages>(bytes));
}

BlockPtr Card::allocate_on_device(std::size_t bytes) {
  {
    const std::lock_guard lock(mutex_);
    std::size_t budget = 0;
    for (const auto& [board, own] : budgets_) {
      budget = std::max(budget, own);
    }
    if (bytes > budget - std::min(held_bytes_, budget)) {
      throw OutOfMemory(formatted(
          "{} bytes of device memory were asked for, but the programs that share the card hold {} "
          "of a budget of {} (BREAKEVEN_DEVICE_MEMORY)",
          bytes, held_bytes_, budget));
    }
    held_bytes_ += bytes;
  }
  const std::shared_ptr<Block> block(new Block{.bytes = bytes}, [this](const Block* freed) {
    const std::unique_ptr<const Block> owner(freed);
    if (freed->data != nullptr) {
      device().release(MemorySpace::device, freed->data);
    }
    const std::lock_guard lock(mutex_);
    held_bytes_ -= freed->bytes;
  });
  block->data = device().allocate(MemorySpace::device, bytes);
  return block;
}

BlockPtr Card::allocate(MemorySpace space, std::size_t bytes, const remote::Board& asker) try {
  return space == MemorySpace::pinned ? allocate_pinned(bytes) : allocate_on_device(bytes);
} catch (const OutOfMemory&) {
  const std::lock_guard lock(mutex_);
  for (const auto& [board, budget] : budgets_) {
    board->shortages += board == &asker ? 0 : 1;
  }
  throw;
}

bool Card::has_loaded(Family family) {
  const std::lock_guard lock(mutex_);
  return loaded_[family.index()];
}

void Card::load_kernels(Family family) {
  try {
    calibration::load_kernels(active_, family, {.device_bytes = own_limits.device_bytes});
  } catch (const std::exception&) {
    check_context();  // Otherwise a real call will meet the same trouble, and recover from it.
  }
  active_.release_lanes();  // The libraries' handles go to the clients.
  active_.runtime().pool(MemorySpace::device).trim();
  const std::lock_guard lock(mutex_);
  loaded_ |= calibration::loaded_with(family);
  for (const auto& [board, budget] : budgets_) {
    show_loaded(*board);
  }
}

void Card::pin_spare() try {
  if (std::unique_lock lock(mutex_); !spare_) {
    lock.unlock();
    BlockPtr fresh = pin(std::make_unique<SharedPages>(usual_staging_bytes()));
    lock.lock();
    spare_.swap(fresh);
    lock.unlock();
  }
} catch (const DeviceError&) {
  // The next client finds out for itself.
}

void Card::check_context() try { idle_stream_->synchronize(); } catch (const DeviceError& error) {
  on_loss_(error.what());
}

std::string Card::description() {
  const std::lock_guard lock(mutex_);
  return formatted("{}, with {} in use", device().identity().name,
                   format_bytes(static_cast<double>(held_bytes_)));
}

}  // namespace breakeven::server
