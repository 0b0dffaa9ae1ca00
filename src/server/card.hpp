#pragma once

#include "device/instruments.hpp"
#include "offload/active_device.hpp"
#include "remote/board.hpp"
#include "remote/shared_memory.hpp"

#include <future>
#include <map>

namespace breakeven::server {

/// Host memory that a client can map, with its pages in place.
struct SharedPages {
  explicit SharedPages(std::size_t bytes);

  system::Descriptor file;
  remote::Mapping mapping;
};

/// Pinned or device memory, which is freed with its last owner.
struct Block {
  MemorySpace space = MemorySpace::device;
  std::byte* data = nullptr;
  std::size_t bytes = 0;
  /// Null for device memory.
  std::unique_ptr<SharedPages> pages{};
};

using BlockPtr = std::shared_ptr<const Block>;

/// A card that has started: its one context, and the budget that its clients share. It lasts as
/// long as the process. Thread-safe.
class Card {
 public:
  /// `pages` become the first client's staging slots. `on_loss` is called if the context is found
  /// to be gone for good, and must end the process.
  Card(std::unique_ptr<device::Device> device, std::future<std::unique_ptr<SharedPages>> pages,
       std::function<void(const std::string&)> on_loss);

  [[nodiscard]] device::Device& device() { return active_.device(); }

  /// Of FP64 and the link, as they were when the card started, for a client with any number of
  /// threads.
  [[nodiscard]] const Gauge& gauge() const { return gauge_; }

  /// From now until it leaves, a client's board shows what is loaded and when memory is short. The
  /// budget is the largest that any client has given.
  void join(remote::Board& board, std::size_t budget_bytes);
  void leave(remote::Board& board);

  /// Throws OutOfMemory, and then asks the other clients to give up what they only keep for later.
  [[nodiscard]] BlockPtr allocate(MemorySpace space, std::size_t bytes, const remote::Board& asker);

  [[nodiscard]] bool has_loaded(Family family);

  /// Runs small calls of a family, and frees what they needed. For one thread at a time.
  void load_kernels(Family family);

  /// Makes ready the staging slots of the next client, unless there are some.
  void pin_spare();

  /// For after any failure, since a kernel that faults takes the whole context with it.
  void check_context();

  /// Its name, and what its clients hold.
  [[nodiscard]] std::string description();

 private:
  /// Needs the mutex.
  void show_loaded(remote::Board& board) const;
  [[nodiscard]] BlockPtr pin(std::unique_ptr<SharedPages> pages);
  [[nodiscard]] BlockPtr allocate_pinned(std::size_t bytes);
  [[nodiscard]] BlockPtr allocate_on_device(std::size_t bytes);

  offload::ActiveDevice active_;
  std::unique_ptr<device::Stream> idle_stream_;
  std::function<void(const std::string&)> on_loss_;
  Gauge gauge_;
  std::mutex pinning_;
  std::unique_ptr<device::Instruments> instruments_;

  std::mutex mutex_;
  std::map<remote::Board*, std::size_t> budgets_;
  std::size_t held_bytes_ = 0;
  FamilySet loaded_;
  /// Pinning takes tens of milliseconds, so one block is made ahead. None is ever used twice, since
  /// a client that was sent away may still write to its own.
  BlockPtr spare_;
};

/// The staging slots of a client with the default options, on this machine.
[[nodiscard]] std::size_t usual_staging_bytes();

}  // namespace breakeven::server
