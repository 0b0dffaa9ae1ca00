// The device interface, as commands to a server. Device memory is known by the server's addresses,
// which this process never follows.
#include "remote/remote_device.hpp"

#include "device/instruments.hpp"

#include <map>

namespace breakeven::remote {
namespace {

/// Keeps the answers to questions about calls, by their shapes. Thread-safe.
template <class Value>
class ShapeCache {
 public:
  template <class Ask>
  Value find(const Call& call, const Ask& ask) {
    constexpr std::size_t most_entries = 1024;
    Call shape = call;
    for (const Slot slot : operands) {
      shape[slot].data = nullptr;
    }
    shape.pivots = {};
    shape.alpha = 1;
    shape.beta = call.beta == 0.0 ? 0 : 1;
    const Words key = encode(Assess{{}, shape});
    std::unique_lock lock(mutex_);
    if (const auto found = entries_.find(key); found != entries_.end()) {
      return found->second;
    }
    lock.unlock();
    const Value value = ask();
    lock.lock();
    if (entries_.size() == most_entries) {
      entries_.clear();
    }
    return entries_[key] = value;
  }

 private:
  std::mutex mutex_;
  std::map<Words, Value> entries_;
};

/// The pinned memory that this process has mapped. Thread-safe.
class SharedBlocks {
 public:
  std::byte* add(Mapping mapping, std::byte* in_server) {
    const std::lock_guard lock(mutex_);
    std::byte* const data = mapping.data();
    blocks_.emplace(data, Block{std::move(mapping), in_server});
    return data;
  }

  /// Returns the server's address.
  std::byte* remove(const std::byte* data) {
    const std::lock_guard lock(mutex_);
    return blocks_.extract(data).mapped().in_server;
  }

  /// Null for any other memory.
  std::byte* in_server(const std::byte* data) const {
    const std::lock_guard lock(mutex_);
    const auto next = blocks_.upper_bound(data);
    if (next == blocks_.begin()) {
      return nullptr;
    }
    const auto& [start, block] = *std::prev(next);
    return data < start + block.mapping.bytes() ? block.in_server + (data - start) : nullptr;
  }

 private:
  struct Block {
    Mapping mapping;
    std::byte* in_server;
  };

  mutable std::mutex mutex_;
  std::map<const std::byte*, Block> blocks_;
};

/// One of the connection's queues, for as long as a stream or one of its events needs it.
class QueueLease {
 public:
  explicit QueueLease(Connection& owner) : connection(owner), number(owner.take_queue()) {}
  QueueLease(const QueueLease&) = delete;
  QueueLease& operator=(const QueueLease&) = delete;
  ~QueueLease() { connection.give_back_queue(number); }

  Mark post(const Command& command) const {
    return connection.post(number, command);
  }  // NOLINT(modernize-use-nodiscard)
  [[nodiscard]] Answer ask(const Command& command) const { return connection.ask(number, command); }

  Connection& connection;
  const std::size_t number;
};

class RemoteEvent final : public device::Event {
 public:
  explicit RemoteEvent(bool is_timed) : is_timed_(is_timed) {}
  RemoteEvent(const RemoteEvent&) = delete;
  RemoteEvent& operator=(const RemoteEvent&) = delete;
  ~RemoteEvent() override { forget(); }

  void record(std::shared_ptr<const QueueLease> queue) {
    forget();
    mark_ = queue->post(Record{is_timed_});
    queue_ = std::move(queue);
  }

  void precede(const QueueLease& other) const {
    if (queue_ && queue_->number != other.number) {
      other.post(WaitFor{queue_->number, mark_});
    }
  }

  void record_on(void* /*foreign_stream*/) override {
    throw InvalidArgument("a Context that uses the GPU server cannot follow the program's streams");
  }

  void wait() override {
    if (queue_) {
      queue_->connection.await_reached(queue_->number, mark_);
    }
  }

  bool done() override { return !queue_ || queue_->connection.has_reached(queue_->number, mark_); }

  double seconds_since(device::Event& start) override {
    return queue_->ask(Elapsed{{}, static_cast<RemoteEvent&>(start).mark_, mark_}).number;
  }

 private:
  void forget() noexcept try {
    if (const auto queue = std::exchange(queue_, nullptr); queue && is_timed_) {
      queue->post(Forget{mark_});
    }
  } catch (const DeviceError&) {
    // It goes with the connection.
  }

  bool is_timed_;
  std::shared_ptr<const QueueLease> queue_;
  Mark mark_ = 0;
};

class RemoteStream final : public device::Stream {
 public:
  RemoteStream(Connection& connection, const SharedBlocks& blocks)
      : queue_(std::make_shared<QueueLease>(connection)), blocks_(blocks) {}

  [[nodiscard]] const QueueLease& queue() const { return *queue_; }

  void upload(const device::Copy& copy) override {
    CopyRuns command{Direction::up, copy};
    command.copy.from = blocks_.in_server(copy.from);
    queue_->post(command);
  }

  void download(const device::Copy& copy) override {
    CopyRuns command{Direction::down, copy};
    command.copy.to = blocks_.in_server(copy.to);
    queue_->post(command);
  }

  void duplicate(const device::Copy& copy) override {
    queue_->post(CopyRuns{Direction::within, copy});
  }

  void zero(std::byte* data, std::size_t bytes) override { queue_->post(Zero{data, bytes}); }
  void record(device::Event& event) override { static_cast<RemoteEvent&>(event).record(queue_); }
  void wait_for(device::Event& event) override {
    static_cast<RemoteEvent&>(event).precede(*queue_);
  }

  void synchronize() override {
    queue_->connection.await_reached(queue_->number, queue_->post(Record{}));
  }

 private:
  std::shared_ptr<const QueueLease> queue_;
  const SharedBlocks& blocks_;
};

class RemoteKernels final : public device::Kernels {
 public:
  RemoteKernels(const QueueLease& queue, ShapeCache<std::size_t>& workspaces)
      : queue_(queue), workspaces_(workspaces) {}

  std::size_t workspace_bytes(const Call& call) override {
    return workspaces_.find(call, [&] { return queue_.ask(SizeWorkspace{{}, call}).bytes; });
  }

  void launch(const Call& call, const device::Workspace& workspace) override {
    queue_.post(Launch{call, workspace});
  }

  void copy(ScalarType scalar, Index rows, Index cols, Storage from, Storage to,
            Transpose op) override {
    queue_.post(CopyMatrix{scalar, rows, cols, from, to, op});
  }

  void add_mirror(ScalarType scalar, Index order, Storage from, Storage to, Transpose op,
                  double weight) override {
    queue_.post(AddMirror{{scalar, order, order, from, to, op}, weight});
  }

  void swap_rows(ScalarType scalar, Storage matrix, Index cols, Pivots pivots,
                 Index count) override {
    queue_.post(SwapRows{scalar, matrix, cols, pivots, count});
  }

  void survey(const device::SurveyedBlock& block) override { queue_.post(SurveyBlock{block}); }

  Survey& findings() override {
    return queue_.connection.board()->queues.at(queue_.number).findings;
  }

  bool all_finite(ScalarType scalar, const std::byte* data, Index count) override {
    return queue_.ask(Scan{{}, true, scalar, data, count}).number != 0;
  }

  double largest_magnitude(ScalarType scalar, const std::byte* data, Index count) override {
    return queue_.ask(Scan{{}, false, scalar, data, count}).number;
  }

 private:
  const QueueLease& queue_;
  ShapeCache<std::size_t>& workspaces_;
};

class RemoteDevice final : public device::Device {
 public:
  explicit RemoteDevice(std::shared_ptr<Connection> connection)
      : connection_(std::move(connection)),
        board_(*connection_->board()),
        facts_(board_.card),
        identity_{facts_.name.str(),   facts_.driver.str(), facts_.pci_address.str(),
                  facts_.memory_bytes, facts_.simulated,    facts_.uuid.str()} {}

  [[nodiscard]] const device::Identity& identity() const override { return identity_; }

  [[nodiscard]] bool has_kernel(Routine routine) const override {
    return facts_.has_kernel.at(static_cast<std::size_t>(routine));
  }

  [[nodiscard]] bool offers(const Call& call) const override { return ability_for(call).offers; }

  [[nodiscard]] bool needs_trial(const Call& call) const override {
    return ability_for(call).needs_trial;
  }

  [[nodiscard]] device::Fitness fitness_for(const Call& call) const override {
    return ability_for(call).fitness;
  }

  void require_intact() const override { connection_->require_intact(); }
  [[nodiscard]] bool holds(const void* /*data*/) override { return false; }

  [[nodiscard]] bool reaches(const std::byte* host) const override {
    return blocks_.in_server(host) != nullptr;
  }

  [[nodiscard]] std::array<int, 2> driving_cpus() const override {
    return {board_.servers_cpus[0], board_.servers_cpus[1]};
  }

  [[nodiscard]] bool is_memory_wanted() override {
    const std::uint32_t shortages = board_.shortages;
    return shortages_seen_.exchange(shortages) != shortages;
  }

  std::byte* allocate(MemorySpace space, std::size_t bytes) override {
    const Allocate command{{}, space, bytes};
    if (space == MemorySpace::device) {
      return connection_->ask(device_queue, command).data;
    }
    system::Descriptor file;
    std::byte* const in_server = connection_->ask(device_queue, command, &file).data;
    try {
      return blocks_.add(Mapping(file), in_server);
    } catch (const OutOfMemory&) {
      connection_->post(device_queue, Release{in_server});
      throw;
    }
  }

  void release(MemorySpace space, std::byte* data) noexcept override try {
    connection_->post(device_queue,
                      Release{space == MemorySpace::pinned ? blocks_.remove(data) : data});
  } catch (const DeviceError&) {
    // It goes with the connection.
  }

  std::unique_ptr<device::Stream> make_stream() override {
    return std::make_unique<RemoteStream>(*connection_, blocks_);
  }

  std::unique_ptr<device::Event> make_event(bool timed) override {
    return std::make_unique<RemoteEvent>(timed);
  }

  std::unique_ptr<device::Kernels> make_kernels(device::Stream& stream) override {
    return std::make_unique<RemoteKernels>(static_cast<RemoteStream&>(stream).queue(), workspaces_);
  }

  std::unique_ptr<device::Instruments> make_instruments() override {
    throw DeviceError("the GPU server has no instruments");
  }

  // The server then wakes while the first chunk is being packed.
  void begin_range(const char* /*name*/) noexcept override {
    if (board_.commands.has_sleepers()) {
      board_.commands.ring();
    }
  }

 private:
  /// If the server is gone, the attempt that follows finds that out and recovers.
  [[nodiscard]] Ability ability_for(Call call) const try {
    const auto method = static_cast<std::size_t>(std::exchange(call.method, Method::any));
    for (const Slot slot : operands) {
      call[slot] = {nullptr, call[slot].ld == 0 ? 0 : 1};
    }
    const auto ask = [&] { return connection_->ask(device_queue, Assess{{}, call}).abilities; };
    return abilities_.find(call, ask).at(method);
  } catch (const DeviceError&) {
    return {};
  }

  std::shared_ptr<Connection> connection_;
  Board& board_;
  CardFacts facts_;
  device::Identity identity_;
  SharedBlocks blocks_;
  mutable ShapeCache<Abilities> abilities_;
  ShapeCache<std::size_t> workspaces_;
  std::atomic<std::uint32_t> shortages_seen_{0};
};

}  // namespace

std::unique_ptr<device::Device> open_device(std::shared_ptr<Connection> connection, int index,
                                            MemoryBudget budget) {
  static_cast<void>(connection->ask(device_queue, OpenCard{{}, index, budget}));
  return std::make_unique<RemoteDevice>(std::move(connection));
}

}  // namespace breakeven::remote
