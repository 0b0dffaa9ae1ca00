#include "remote/connection.hpp"

#include "system/detached.hpp"

#include <poll.h>
#include <sched.h>
#include <sys/socket.h>

#include <csignal>

namespace breakeven::remote {
namespace {

constexpr std::chrono::milliseconds watch_period(25);

/// How long a wait spins. Waking takes up to 0.1 ms, which is little only beside a long kernel. But
/// the device's own queue may be waiting for a thread that needs an idle core.
Seconds patience_for(std::size_t queue) { return Seconds(queue == device_queue ? 1e-3 : 20e-3); }

}  // namespace

void Connection::close(const std::string& reason) noexcept {
  std::call_once(closing_, [&] {
    reason_ = reason;
    is_closed_ = true;
    // A forked child may hold the descriptor too.
    shutdown(visit_.socket.get(), SHUT_RDWR);
  });
}

void Connection::lose(const std::string& reason) {
  const Board* shared = board_;
  close(shared != nullptr && shared->has_ended != 0 ? shared->farewell.str() : reason);
  throw DeviceError(reason_);
}

void Connection::require_open() {
  if (const Board* shared = board_; is_closed_ || (shared != nullptr && shared->has_ended != 0)) {
    lose("");
  }
}

void Connection::require_intact() {
  if (const std::uint32_t failed = board()->failed_queue; failed != 0) {
    board()->queues.at(failed - 1).failure.check();
  }
  require_open();
}

void Connection::check_server() {
  require_open();
  pollfd hang_up{visit_.socket.get(), POLLRDHUP, 0};
  if (hang_up.fd < 0) {
    lose("the program has closed its connection to the GPU server");
  }
  if (poll(&hang_up, 1, 0) > 0) {
    lose("the GPU server has ended");
  }
}

void Connection::await_hang_up() const {
  pollfd hang_up{visit_.socket.get(), POLLRDHUP, 0};
  poll(&hang_up, 1, -1);
}

// A kernel may run for minutes, so a wait's length says nothing about the server.
void Connection::keep_watch() {
  constexpr int most_times_stopped = 10;
  const Clock::time_point now = Clock::now();
  if (Clock::time_point last = last_watch_;
      now - last < watch_period || !last_watch_.compare_exchange_strong(last, now)) {
    return require_open();
  }
  const Board* shared = board_;
  const std::uint32_t progress = shared != nullptr ? shared->progress.rings() : 0;
  const bool is_stuck =
      progress_at_watch_.exchange(progress) == progress && system::is_stopped(server());
  times_stopped_ = is_stuck ? times_stopped_ + 1 : 0;
  if (shared != nullptr) {
    check_server();
  }
  if (times_stopped_ >= most_times_stopped) {
    // Or it would hold its memory and its socket, and might yet write where the host has taken
    // over.
    kill(server(), SIGKILL);
    system::await_end_of(server(), Seconds(2));
    lose("the GPU server was stopped by a signal");
  }
}

template <class Ready>
bool Connection::await(const Ready& is_ready, Seconds patience, Seconds limit) {
  Bell& progress = board()->progress;
  for (const Clock::time_point start = Clock::now();;) {
    const std::uint32_t seen = progress.rings();
    if (is_ready()) {
      return true;
    }
    keep_watch();
    const Seconds waited = Clock::now() - start;
    if (waited >= limit) {
      return false;
    }
    waited < patience && !has_few_cores()
        ? spin_once()
        : progress.sleep(seen, std::min<Seconds>(watch_period, limit - waited));
  }
}

bool Connection::await_welcome(Seconds limit) {
  // It says Welcome before it loads anything, so this allows only for a crowded machine.
  constexpr std::chrono::seconds longest_silence(20);
  for (const Clock::time_point start = Clock::now(); board_ == nullptr;) {
    const Seconds step = std::clamp<Seconds>(limit - (Clock::now() - start), {}, watch_period);
    keep_watch();
    if (const std::unique_lock lock(welcoming_, std::try_to_lock); !lock) {
      std::this_thread::sleep_for(step / 10);
    } else if (Welcome welcome; board_ == nullptr) {
      const Received received = receive(visit_.socket, welcome, step);
      if (received.kind == Received::Kind::end) {
        lose("the GPU server ended as it started");
      }
      if (received.kind == Received::Kind::message) {
        was_refused_ = true;
        if (!received.attachment) {
          const std::string refusal = welcome.refusal.str();
          lose(refusal.empty() ? "the program has no file descriptor to spare" : refusal);
        }
        board_ = reinterpret_cast<Board*>(memory_.emplace(received.attachment).data());
        was_refused_ = false;
      } else if (Clock::now() - began_ > longest_silence) {
        SocketFolder(address_.folder, false).remove(address_.name);
        lose("the GPU server does not answer");
      }
    }
    if (Clock::now() - start >= limit) {
      break;
    }
  }
  return board_ != nullptr;
}

bool Connection::await_prepared(Seconds limit) {
  const Clock::time_point start = Clock::now();
  return await_welcome(limit) &&
         await([&] { return board()->is_prepared != 0; }, {}, limit - (Clock::now() - start));
}

void Connection::request_kernels(Family family) const {
  send(visit_.socket, static_cast<std::uint32_t>(family.index()));
}

std::size_t Connection::take_queue() {
  for (std::size_t queue = 1; queue < most_queues; ++queue) {
    if (!locks_.at(queue).is_taken.exchange(true)) {
      return queue;
    }
  }
  throw DeviceError("the GPU server has no more streams for this program");
}

void Connection::give_back_queue(std::size_t queue) { locks_.at(queue).is_taken = false; }

Mark Connection::post(std::size_t queue, const Command& command) {
  Board& shared = *board();
  Queue& own = shared.queues.at(queue);
  if (own.has_failed != 0) {
    own.failure.check();
  }
  require_open();
  const std::lock_guard lock(locks_.at(queue).posting);
  const Mark mark = own.posted + 1;
  if (mark - own.executed > ring_length) {
    await([&] { return mark - own.executed <= ring_length / 2; }, patience_for(queue));
  }
  own.ring.at(mark % ring_length) = encode(command);
  own.posted = mark;
  if (const int cpu = sched_getcpu(); shared.clients_cpu.load(std::memory_order_relaxed) != cpu) {
    shared.clients_cpu.store(cpu, std::memory_order_relaxed);
  }
  shared.commands.ring();
  return mark;
}

Answer Connection::ask(std::size_t queue, const Command& command, system::Descriptor* attachment) {
  const Queue& own = board()->queues.at(queue);
  const std::lock_guard lock(locks_.at(queue).asking);
  const Mark mark = post(queue, command);
  await([&] { return own.executed >= mark; }, patience_for(queue));
  if (own.has_failed != 0) {
    own.failure.check();
  }
  own.refusal.check();
  if (std::uint8_t nothing = 0; attachment != nullptr) {
    *attachment = receive(visit_.socket, nothing).attachment;
  }
  return own.answer;
}

bool Connection::has_reached(std::size_t queue, Mark mark) {
  const Queue& own = board()->queues.at(queue);
  const bool has_failed = own.has_failed != 0;
  if (own.reached >= mark) {
    return true;
  }
  if (has_failed) {
    own.failure.check();
  }
  keep_watch();
  return false;
}

void Connection::await_reached(std::size_t queue, Mark mark) {
  await([&] { return has_reached(queue, mark); }, patience_for(queue));
}

}  // namespace breakeven::remote
