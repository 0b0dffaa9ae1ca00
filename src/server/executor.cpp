#include "server/executor.hpp"

namespace breakeven::server {

using namespace remote;

/// One command of one queue. Its functions return false if the command has to wait for another
/// queue.
class Executor::Step {
 public:
  Step(Executor& owner, std::size_t queue, Mark mark)
      : owner_(owner),
        queue_(queue),
        mark_(mark),
        lane_(owner.lanes_.at(queue)),
        shared_(owner.board_.queues.at(queue)) {}

  template <class T>
  bool operator()(const T& command) {
    constexpr bool is_for_device = std::is_same_v<T, OpenCard> || std::is_same_v<T, Allocate> ||
                                   std::is_same_v<T, Release> || std::is_same_v<T, Assess>;
    require(is_for_device == (queue_ == device_queue), "a command is in the wrong queue");
    if constexpr (std::is_same_v<T, WaitFor>) {
      return wait_for(command);
    } else {
      run(command);
      return true;
    }
  }

 private:
  static void require(bool holds, const char* otherwise) {
    if (!holds) {
      throw Malformed(otherwise);
    }
  }

  device::Device& device() { return owner_.card().device(); }

  device::Stream& stream() {
    lane_.stream = lane_.stream ? std::move(lane_.stream) : device().make_stream();
    return *lane_.stream;
  }

  device::Kernels& kernels() {
    lane_.kernels = lane_.kernels ? std::move(lane_.kernels) : device().make_kernels(stream());
    return *lane_.kernels;
  }

  std::size_t workspace_bytes(const Call& call) {
    require(device().has_kernel(call.routine), "the card has no such kernel");
    return kernels().workspace_bytes(call);
  }

  void run(const OpenCard& command) {
    const auto index = static_cast<std::size_t>(command.index);
    require(owner_.opened_ == nullptr && index < owner_.cards_.names().size() &&
                command.budget.share >= 0 && command.budget.share <= 1,
            "it asked for a card or a budget that it cannot have");
    if (const auto failure = std::exchange(owner_.failure_to_prepare_, std::nullopt);
        failure && index == owner_.prepared_) {
      failure->check();
    }
    Card& card = owner_.start_card(index);
    const device::Identity& identity = card.device().identity();
    CardFacts facts{{identity.name}, {identity.driver},     {identity.pci_address},
                    {identity.uuid}, identity.memory_bytes, identity.simulated,
                    card.gauge()};
    for (std::size_t routine = 0; routine < routine_count; ++routine) {
      facts.has_kernel.at(routine) = card.device().has_kernel(static_cast<Routine>(routine));
    }
    owner_.board_.card = facts;
    owner_.adopt(card, command.budget.of(identity.memory_bytes));
    owner_.cards_.loader().begin_use();
    owner_.opened_ = &card;
  }

  void run(const Allocate& command) {
    require(command.bytes > 0, "it asked for no memory");
    BlockPtr block = owner_.card().allocate(command.space, command.bytes, owner_.board_);
    if (block->pages) {
      require(send(owner_.socket_, std::uint8_t{0}, &block->pages->file), "it reads no messages");
      block->pages->file = {};
    }
    shared_.answer.data = block->data;
    owner_.holdings_.add(std::move(block));
  }

  // Our own client frees only what it knows to be idle, but that may not have been published.
  void run(const Release& command) {
    const Holdings::Holding holding = owner_.holdings_.remove(command.data);
    for (std::size_t queue = 1; queue < most_queues; ++queue) {
      if (Lane& user = owner_.lanes_.at(queue); holding.last_use.at(queue) > user.reached) {
        if (const std::lock_guard lock(user.serving); user.stream) {
          user.stream->synchronize();
        }
      }
    }
  }

  void run(const Assess& command) {
    Call call = command.call;
    for (std::size_t method = 0; method <= method_count; ++method) {
      call.method = static_cast<Method>(method);
      shared_.answer.abilities.at(method) = {device().offers(call), device().needs_trial(call),
                                             device().fitness_for(call)};
    }
  }

  void run(const CopyRuns& command) {
    if (const device::Copy& copy = command.copy; copy.width > 0 && copy.height > 0) {
      command.direction == Direction::up     ? stream().upload(copy)
      : command.direction == Direction::down ? stream().download(copy)
                                             : stream().duplicate(copy);
    }
  }

  void run(const Zero& command) {
    if (command.bytes > 0) {
      stream().zero(command.data, command.bytes);
    }
  }

  void run(const Record& command) {
    constexpr std::size_t most_events = 1 << 16;
    require(lane_.unreached.size() + lane_.timed_events.size() < most_events,
            "it has too many events");
    EventPtr event;
    if (command.is_timed || lane_.spare_events.empty()) {
      event = device().make_event(command.is_timed);
    } else {
      event = std::move(lane_.spare_events.back());
      lane_.spare_events.pop_back();
    }
    stream().record(*event);
    if (command.is_timed) {
      lane_.timed_events[mark_] = event;
    }
    const std::lock_guard lock(lane_.events);
    lane_.unreached.emplace_back(mark_, std::move(event));
    lane_.is_waiting = true;
  }

  void run(const Forget& command) { lane_.timed_events.erase(command.mark); }

  void run(const Elapsed& command) {
    const auto reached = [&](Mark mark) -> device::Event& {
      require(lane_.timed_events.contains(mark), "it asked the time of no timed event");
      device::Event& event = *lane_.timed_events.at(mark);
      event.wait();
      return event;
    };
    shared_.answer.number = reached(command.end).seconds_since(reached(command.start));
  }

  bool wait_for(const WaitFor& command) {
    require(command.queue < most_queues && command.queue != queue_, "it waited for no other queue");
    Lane& other = owner_.lanes_.at(command.queue);
    if (other.executed < command.mark) {
      return false;
    }
    // Holding the lock keeps the event from being recorded again meanwhile.
    const std::lock_guard lock(other.events);
    if (other.failure && other.reached < command.mark) {
      other.failure->check();
    }
    const auto found = std::ranges::lower_bound(other.unreached, command.mark, {},
                                                &std::pair<Mark, EventPtr>::first);
    if (found != other.unreached.end() && found->first == command.mark) {
      stream().wait_for(*found->second);
    }
    return true;
  }

  void run(const SizeWorkspace& command) { shared_.answer.bytes = workspace_bytes(command.call); }

  void run(const Launch& command) {
    require(command.workspace.bytes >= workspace_bytes(command.call),
            "a kernel has too little work space");
    kernels().launch(command.call, command.workspace);
  }

  void run(const CopyMatrix& x) { kernels().copy(x.scalar, x.rows, x.cols, x.from, x.to, x.op); }

  void run(const AddMirror& command) {
    const CopyMatrix& x = command.square;
    kernels().add_mirror(x.scalar, x.rows, x.from, x.to, x.op, command.weight);
  }

  void run(const SwapRows& x) {
    kernels().swap_rows(x.scalar, x.matrix, x.cols, x.pivots, x.count);
  }

  // The client may have cleared the findings, if none of its surveys was queued.
  void run(const SurveyBlock& command) {
    if (std::exchange(lane_.last_survey, mark_) <= lane_.reached) {
      kernels().findings() = shared_.findings;
    }
    kernels().survey(command.block);
  }

  void run(const Scan& x) {
    shared_.answer.number = !x.asks_if_finite
                                ? kernels().largest_magnitude(x.scalar, x.data, x.count)
                            : kernels().all_finite(x.scalar, x.data, x.count) ? 1
                                                                              : 0;
  }

  Executor& owner_;
  std::size_t queue_;
  Mark mark_;
  Lane& lane_;
  Queue& shared_;
};

Executor::~Executor() {
  for (const Lane& lane : lanes_) {
    try {
      if (lane.stream) {
        lane.stream->synchronize();
      }
    } catch (const DeviceError&) {
      card().check_context();
    }
  }
  if (joined_ != nullptr) {
    joined_->leave(board_);
  }
  if (opened_ != nullptr) {
    holdings_.clear();
    if (cards_.loader().end_use()) {
      card().pin_spare();
    }
  }
}

Card& Executor::card() const {
  Card* card = opened_;
  if (card == nullptr) {
    throw Malformed("it has opened no card");
  }
  return *card;
}

Card& Executor::start_card(std::size_t index) {
  if (has_own_cuda_ && cards_.is_exclusive(index)) {
    throw DeviceError("it is in exclusive mode, and the program uses CUDA itself");
  }
  return cards_.open(index);
}

void Executor::adopt(Card& card, std::size_t budget_bytes) {
  if (Card* earlier = std::exchange(joined_, &card); earlier != nullptr && earlier != &card) {
    earlier->leave(board_);
  }
  card.join(board_, budget_bytes);
}

void Executor::prepare(std::size_t card) {
  std::size_t count = 0;
  try {
    const std::vector<std::string>& names = cards_.names();
    std::ranges::transform(names, board_.names.begin(), [](std::string_view name) { return name; });
    board_.card_count = count = names.size();
  } catch (const DeviceError& error) {
    board_.failure = Failure::of(error);
  }
  try {
    if (count > 0) {
      prepared_ = card % count;
      adopt(start_card(prepared_), 0);
    }
  } catch (const std::exception& error) {
    failure_to_prepare_ = Failure::of(error);
  }
  board_.start_up_seconds = cards_.timing_of(card).seconds;
  board_.is_prepared = 1;
  board_.progress.ring();
}

void Executor::fail(std::size_t queue, const Failure& failure) {
  Lane& lane = lanes_.at(queue);
  // The client will take the memory of the earlier commands for its own again.
  try {
    if (lane.stream) {
      lane.stream->synchronize();
    }
  } catch (const DeviceError&) {
    card().check_context();
  }
  {
    const std::lock_guard lock(lane.events);
    lane.failure = failure;
    lane.unreached.clear();
    lane.is_waiting = false;
  }
  board_.queues.at(queue).failure = failure;
  board_.failed_queue = static_cast<std::uint32_t>(queue) + 1;
  board_.queues.at(queue).has_failed = 1;
}

bool Executor::execute_next(std::size_t queue) {
  Lane& lane = lanes_.at(queue);
  Queue& shared = board_.queues.at(queue);
  const Mark mark = lane.executed + 1;
  const Mark backlog = shared.posted - lane.executed;
  if (backlog == 0) {
    return false;
  }
  if (backlog > ring_length) {
    throw Malformed("its count of commands is out of range");
  }
  const Words words = shared.ring.at(mark % ring_length);
  Command command = decode(words);
  holdings_.admit(command, queue, mark);
  const bool is_asked = is_answered(command);
  try {
    shared.refusal.kind = is_asked ? Failure::Kind::none : shared.refusal.kind;
    if (!lane.failure && !std::visit(Step(*this, queue, mark), command)) {
      return false;
    }
  } catch (const Malformed&) {
    throw;
  } catch (const std::exception& error) {
    if (opened_ != nullptr) {
      card().check_context();
    }
    if (is_asked) {
      shared.refusal = Failure::of(error);
    } else {
      fail(queue, Failure::of(error));
    }
  }
  shared.executed = lane.executed = mark;
  return true;
}

bool Executor::publish_reached(std::size_t queue) try {
  Lane& lane = lanes_.at(queue);
  Queue& shared = board_.queues.at(queue);
  if (lane.unreached.empty() || !lane.unreached.front().second->done()) {
    return false;
  }
  if (lane.last_survey > lane.reached) {
    Survey& found = lane.kernels->findings();
    for (const auto field : {&Survey::has_non_finite, &Survey::has_subnormal, &Survey::zero}) {
      std::atomic_ref(shared.findings.*field) = std::atomic_ref(found.*field).load();
    }
  }
  const std::lock_guard lock(lane.events);
  auto [mark, event] = std::move(lane.unreached.front());
  lane.unreached.pop_front();
  lane.is_waiting = !lane.unreached.empty();
  if (!lane.timed_events.contains(mark)) {
    lane.spare_events.push_back(std::move(event));
  }
  shared.reached = lane.reached = mark;
  return true;
} catch (const DeviceError& error) {
  card().check_context();
  fail(queue, Failure::of(error));
  return true;
}

Executor::Round Executor::advance() {
  // A few at a time, so that one queue's backlog does not hold up the others.
  constexpr int most_in_a_row = 4;
  Round round;
  for (std::size_t queue = 0; queue < most_queues; ++queue) {
    Lane& lane = lanes_.at(queue);
    if (!lane.is_waiting && board_.queues.at(queue).posted == lane.executed) {
      continue;
    }
    const std::unique_lock lock(lane.serving, std::try_to_lock);
    if (!lock) {
      round.is_waiting = true;  // Its thread may leave it with work to do.
      continue;
    }
    for (int count = 0; count < most_in_a_row && execute_next(queue); ++count) {
      board_.progress.ring();
      round.has_moved = true;
    }
    while (publish_reached(queue)) {
      board_.progress.ring();
      round.has_moved = true;
    }
    round.is_waiting = round.is_waiting || lane.is_waiting;
  }
  return round;
}

}  // namespace breakeven::server
