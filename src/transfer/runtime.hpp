#pragma once

#include "transfer/job.hpp"
#include "transfer/pool.hpp"
#include "transfer/team.hpp"

#include <chrono>
#include <deque>
#include <optional>

namespace breakeven::transfer {

struct RuntimeLimits {
  std::size_t pinned_bytes = 0;
  std::size_t device_bytes = 0;
  int threads = 1;
  /// Where the slots and workers should be; empty for anywhere.
  system::Cpus cpus{};
};

/// Moves strided matrices between the host and one device. Thread-safe.
///
/// Pageable memory is staged: threads claim parts of chunks, copy them through a few pinned slots,
/// and DMA runs behind them. A whole pinned matrix goes directly, and one with a twin is copied
/// within the device, uninspected. Jobs start in the order submitted.
///
/// One thread at a time drives the DMA, if possible the one that waits for the job. A call into the
/// driver takes several times as long from a thread that has just been copying, and those calls do
/// not run in parallel.
///
/// These were tried on an H200, and do not pay. Chunks under 1 MiB leave the link idle between
/// copies. Sharing an event among chunks, starting with smaller ones, and keeping the team awake
/// between calls gain nothing. Registering one of the caller's factors, even in huge pages, takes a
/// gemm at n = 4096 from 9.8 to 16.5 ms.
class Runtime {
 public:
  /// Takes fewer and then smaller slots if pinned memory is short.
  Runtime(device::Device& device, const RuntimeLimits& limits);
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime();

  struct Slots {
    std::size_t each_way = 0;
    std::size_t bytes = 0;

    [[nodiscard]] std::size_t total_bytes() const { return 2 * each_way * bytes; }
  };

  /// The staging slots that so many threads get in this much memory, or the fewest that will do.
  [[nodiscard]] static Slots slots_within(std::size_t room, int threads);

  /// A device failure is the job's, never thrown from here.
  JobPtr upload(const Request& request);

  /// The device's work on the block must be complete. A staged download writes whole columns in
  /// order, each only after its DMA is confirmed.
  JobPtr download(const Request& request);

  /// Has spare threads fault in the pages of a contiguous block that is going to be downloaded.
  JobPtr prepare_pages(const Request& request);

  /// Clears device memory, ahead of later uploads.
  void zero(std::byte* data, std::size_t bytes) { upload_stream_->zero(data, bytes); }

  /// Lends the calling thread to drive the DMA, or to copy a chunk. False if nothing moved.
  bool help();

  /// Helps until the job has settled.
  void settle(const Job& job);

  /// Helps until the data has arrived. Throws the job's failure.
  void wait(const Job& job);

  /// Starts no more of the job's chunks. It still has to settle.
  void cancel(Job& job, const std::exception_ptr& reason);

  /// Waits for the DMA that has been started so far.
  void drain();

  /// Keeps `lease` from reuse until the DMA that has been started so far has ended.
  void fence(Pool::Lease& lease);

  [[nodiscard]] std::size_t slot_size() const { return slot_size_; }
  [[nodiscard]] EventPool& events() { return events_; }
  [[nodiscard]] Pool& pool(MemorySpace space) {
    return space == MemorySpace::pinned ? pinned_pool_ : device_pool_;
  }
  [[nodiscard]] TransferStatistics statistics() const;

 private:
  using Lock = Team::Lock;

  using Clock = std::chrono::steady_clock;

  /// A chunk on its way through a slot.
  struct Piece {
    JobPtr job;
    std::size_t chunk = 0;
    std::byte* slot = nullptr;
    EventPtr copied{};
  };

  /// A piece whose copy on the host the team shares, by its columns.
  struct SharedCopy {
    Piece piece;
    Index parts = 0;
    Index claimed = 0;
    Index finished = 0;
  };

  template <class Action>
  static std::exception_ptr failure_of(const Action& action) {
    try {
      action();
      return nullptr;
    } catch (...) {
      return std::current_exception();
    }
  }

  template <class Action>
  static std::exception_ptr failure_without(Lock& lock, const Action& action) {
    lock.unlock();
    std::exception_ptr error = failure_of(action);
    lock.lock();
    return error;
  }

  static Piece take_front(std::vector<Piece>& pieces);
  static std::byte* take_back(std::vector<std::byte*>& slots);
  static Piece claim(std::deque<JobPtr>& jobs);
  static void finish_chunk(Job& job);
  static void settle_if_finished(Job& job);

  void make_slots(const RuntimeLimits& limits);
  JobPtr submit(const Request& request, bool is_upload);
  void fail(Job& job, const std::exception_ptr& error);
  [[nodiscard]] int team_size() const;
  void recruit();
  bool work(Lock& lock);

  // The host's copies. Each returns whether it found one to make.
  bool copy(Lock& lock);
  SharedCopy* share(Piece piece);
  /// Copies the next part of `open`, which becomes null if that is the last. Returns the piece if
  /// this completes it.
  template <class CopyPart>
  std::optional<Piece> copy_part(Lock& lock, SharedCopy*& open, const CopyPart& copy);
  bool pack_chunk(Lock& lock);
  bool fault_in_chunk(Lock& lock);
  bool unpack_chunk(Lock& lock);

  // The DMA. drive() takes the four steps after it, and each returns whether a chunk moved on.
  EventPtr start_dma(const Job& job, const Chunk& chunk, Storage host);
  EventPtr copy_twin(const Job& job);
  EventPtr mark_end(device::Stream& stream);
  bool start(Lock& lock, Piece& piece);
  [[nodiscard]] bool has_dma_work() const;
  bool drive(Lock& lock);
  bool send(Lock& lock);
  bool reclaim(Lock& lock);
  bool fetch(Lock& lock);
  bool confirm(Lock& lock);

  device::Device& device_;
  EventPool events_;
  Pool pinned_pool_;
  Pool device_pool_;
  std::unique_ptr<device::Stream> upload_stream_;
  std::unique_ptr<device::Stream> download_stream_;
  Pool::Lease slot_memory_;
  std::size_t slot_size_ = 0;

  mutable BriefMutex mutex_;
  // Jobs with chunks that nobody has claimed.
  std::deque<JobPtr> uploads_;
  std::deque<JobPtr> downloads_;
  std::deque<JobPtr> fresh_blocks_;
  // Free slots. The last was used last, and may still be in the cache.
  std::vector<std::byte*> upload_slots_;
  std::vector<std::byte*> download_slots_;
  /// One for each slot.
  std::vector<SharedCopy> copies_;
  // Those with parts that nobody has claimed.
  SharedCopy* packing_ = nullptr;
  SharedCopy* unpacking_ = nullptr;
  // These have room for every slot, so a piece is never lost for want of memory.
  std::vector<Piece> packed_;
  // In the order of their DMA. Only the driving thread changes these two.
  std::vector<Piece> leaving_;
  std::vector<Piece> landing_;
  std::vector<Piece> landed_;
  bool is_driving_ = false;
  bool is_watched_ = false;
  Clock::time_point last_help_;
  /// Set whenever anything is queued; it may stay set after a job is cancelled.
  std::atomic<bool> has_work_{false};
  int callers_cpu_ = -1;
  TransferStatistics statistics_;
  Team team_;
};

}  // namespace breakeven::transfer
