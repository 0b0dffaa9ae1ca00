#pragma once

#include "host/matrix.hpp"
#include "offload/active_device.hpp"
#include "policy/reuse.hpp"
#include "system/per_process.hpp"
#include "system/watch.hpp"

#include <condition_variable>
#include <memory>
#include <mutex>

namespace breakeven::detail {

using DevicePtr = std::shared_ptr<offload::ActiveDevice>;

/// A column-major matrix with a copy on the host, a twin on a device, or both. Thread-safe.
///
/// Whoever changes or moves it must hold a Hold, which also keeps it from being evicted.
class Residence : public std::enable_shared_from_this<Residence> {
 public:
  /// Any number of readers, or one writer.
  class Hold {
   public:
    Hold(Residence& residence, bool writes);
    Hold(const Hold&) = delete;
    Hold& operator=(const Hold&) = delete;
    ~Hold();

   private:
    Residence& residence_;
  };

  struct Status {
    bool on_host = false;
    /// Null unless there is a valid twin.
    DevicePtr device;
    Reuse reuse;
  };

  /// Borrows `host`, or if its data is null owns a matrix of zeros.
  Residence(Storage host, Index rows, Index cols, ScalarType scalar, bool write_through);

  /// Stands for the program's own device memory, to which the host's results go at once.
  Residence(Storage twin, Index rows, Index cols, ScalarType scalar, DevicePtr device,
            const Limits& limits);

  /// A kept operand: memory that calls only read, taken as one column. `watch` is null if the
  /// program has promised not to change it.
  Residence(system::Span memory, std::shared_ptr<system::Watch> watch);

  Residence(const Residence&) = delete;
  Residence& operator=(const Residence&) = delete;
  ~Residence();

  [[nodiscard]] Storage host() const { return host_; }
  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index cols() const { return cols_; }
  [[nodiscard]] ScalarType scalar() const { return scalar_; }
  [[nodiscard]] double bytes() const;
  [[nodiscard]] bool writes_through() const { return write_through_; }
  [[nodiscard]] bool is_foreign() const { return is_foreign_; }
  [[nodiscard]] bool is_kept() const { return is_kept_; }
  [[nodiscard]] Status status() const;

  /// Drops the twin's claim to be valid if the program has changed borrowed memory without a word.
  void check_host();

  /// Makes the host's copy valid. Throws DeviceError if the only copy is lost.
  void fetch();

  /// The same for the diagonal of a square part alone, which has its twin filled in.
  void fetch_diagonal(Storage part, Index order);

  /// Gives it a twin on `device`, which with `filled` is made valid, and which stays there until
  /// leave_twin(). False if another reader is using one elsewhere. Throws DeviceError.
  [[nodiscard]] bool place(const DevicePtr& device, const Limits& limits, bool filled);
  void leave_twin();

  /// A part of the host's copy, with its twin filled in. Needs place().
  [[nodiscard]] Storage with_twin(Storage part) const;

  /// That side now has the only valid copy.
  void host_wrote();
  void device_wrote();

  /// The host's copy counts from now on, as it is. What was never written there is zero.
  void trust_host();

  /// The twin no longer holds the matrix.
  void spoil_twin(const std::string& cause);

  /// No copy does, because the call that was to write it had lost an input. Takes its own Hold.
  void lose_with_input();

  /// How often it has thrown DataLost.
  [[nodiscard]] unsigned failed_fetches() const { return failed_fetches_; }

  void note_use(bool on_device);
  void note_read_by_program();

  /// Fetches it and frees its twin.
  void evict();

  /// The same for an owner that is done with it, so only borrowed memory is fetched, if it can be.
  void give_back() noexcept;

 private:
  struct Locks {
    std::mutex gate;
    std::condition_variable released;
    int holders = 0;  ///< -1 for a writer.
    /// Held through transfers.
    std::mutex state;
    int twin_users = 0;
  };

  std::unique_ptr<Locks> make_locks();
  [[nodiscard]] Locks& locks() const { return locks_.get(); }

  /// Those that have a twin from `pool`: kept operands first, and then the least recently used.
  static std::vector<std::shared_ptr<Residence>> tenants_of(const transfer::Pool& pool);
  /// Evicts the first of those that nobody holds.
  static bool reclaim(const transfer::Pool& pool);
  /// Evicts the kept operands that have changed, been freed or gone unused.
  static void sweep(const transfer::Pool& pool, Seconds unused_for);

  bool try_to_evict();
  [[nodiscard]] system::Span host_span() const;
  void watch_host();
  bool try_to_hold();
  void release();
  /// An error need not be the last word, and nothing else can save the matrix.
  void transfer_twice(bool is_upload) const;
  void clear_host();
  void fetch_locked();
  void drop_twin_locked();
  void transfer(const transfer::Block& block, bool is_upload) const;
  [[nodiscard]] transfer::Block whole() const { return {host_, twin_, rows_, cols_, scalar_}; }

  Index rows_;
  Index cols_;
  ScalarType scalar_;
  bool write_through_ = false;
  bool is_foreign_ = false;
  bool is_kept_ = false;
  host::Matrix owned_;
  Storage host_;

  std::atomic<bool> is_being_written_{false};
  std::atomic<unsigned> failed_fetches_{0};
  std::atomic<const transfer::Pool*> pool_{nullptr};
  std::atomic<std::chrono::steady_clock::time_point> last_held_{};

  DevicePtr device_;
  transfer::Pool::Lease lease_;
  Storage twin_;
  Limits limits_;
  unsigned generation_ = 0;
  /// All zeros, which neither side has written out yet.
  bool is_blank_ = false;
  /// The host's memory is as it was allocated.
  bool is_host_raw_ = false;
  bool on_host_ = false;
  bool on_device_ = false;
  std::string loss_;
  Reuse reuse_;
  /// On borrowed memory, from the time that both copies were last made equal.
  std::unique_ptr<system::Watch> watch_;
  const std::shared_ptr<const system::Watch> keepers_watch_;
  mutable system::PerProcess<Locks> locks_{[this] { return make_locks(); }};
};

}  // namespace breakeven::detail
