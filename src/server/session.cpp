#include "server/session.hpp"

#include "system/affinity.hpp"

#include <sched.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>

namespace breakeven::server {
namespace {

using std::chrono::microseconds;

/// A virtual machine's scheduler queues a thread on the CPU that woke it, where the client spins.
void keep_off(int cpu) {
  thread_local int avoided = -1;
  if (std::exchange(avoided, cpu) != cpu) {
    system::Cpus others = system::allowed_cpus(getpid());
    std::erase(others, cpu);
    system::bind_thread(others);
  }
}

}  // namespace

Session::Session(Cards& cards, const system::Descriptor& socket, const remote::Hello& hello)
    : socket_(socket),
      file_(remote::make_shared_file(sizeof(remote::Board))),
      memory_(file_),
      board_(*new (memory_.data()) remote::Board),
      executor_(cards, board_, socket, hello.has_own_cuda != 0) {
  // The client plans its first call by what the Welcome shows.
  const Cards::Timing timing = cards.timing_of(hello.card);
  const bool has_started = timing.seconds > 0;
  board_.start_time = timing.start_time;
  if (has_started) {
    executor_.prepare(hello.card);
  }
  const std::lock_guard lock(mutex_);
  add_thread([this, has_started, card = hello.card] {
    if (!has_started) {
      executor_.prepare(card);
    }
  });
  remote::send(socket_, remote::Welcome{}, &file_);
  file_ = {};
}

Session::~Session() {
  end("the program has left");
  for (std::unique_lock lock(mutex_); !threads_.empty(); lock.lock()) {
    std::thread last = std::move(threads_.back());
    threads_.pop_back();
    lock.unlock();
    last.join();
  }
}

void Session::end(const std::string& reason) {
  const std::lock_guard lock(mutex_);
  if (!is_ending_.exchange(true)) {
    board_.farewell = {reason};
    board_.has_ended = 1;
    shutdown(socket_.get(), SHUT_RDWR);
    board_.progress.ring();
    board_.commands.ring();
    changed_.notify_all();
    next_in_line_.notify_all();
  }
}

void Session::add_thread(std::function<void()> first) {
  threads_.emplace_back([this, first = std::move(first)] {
    system::shorten_time_slice();
    prctl(PR_SET_TIMERSLACK, 1000);
    try {
      first ? first() : stand_by();
      serve();
    } catch (const std::exception& error) {
      end(std::string("the GPU server has ended the connection: ") + error.what());
    }
  });
}

void Session::publish_cpu(std::size_t place, int cpu) {
  if (std::atomic<int>& shown = board_.servers_cpus.at(place);
      shown.load(std::memory_order_relaxed) != cpu) {
    shown.store(cpu, std::memory_order_relaxed);
  }
}

void Session::stand_by() {
  // Longer than most launches take.
  constexpr microseconds patience(100);
  std::unique_lock lock(mutex_);
  ++standing_by_;
  next_in_line_.wait(lock, [&] { return is_ending_ || !std::exchange(is_watched_, true); });
  while (!is_ending_ && (resting_ > 0 || Clock::now() - leader_seen_.load() < patience)) {
    if (resting_ > 0) {
      changed_.wait(lock);
      continue;
    }
    const bool is_second = std::ssize(threads_) == standing_by_ + 1;
    if (is_second) {
      publish_cpu(1, sched_getcpu());
    }
    changed_.wait_for(lock, patience);
  }
  --standing_by_;
  is_watched_ = false;
  next_in_line_.notify_one();
  leader_seen_ = Clock::now();
}

void Session::take_lead() {
  if (leader_.exchange(std::this_thread::get_id()) != std::this_thread::get_id()) {
    publish_cpu(1, board_.servers_cpus[0]);
  }
}

void Session::rest(std::uint32_t seen, Seconds limit) {
  std::unique_lock lock(mutex_);
  ++resting_;
  lock.unlock();
  // The client may have changed the bell's count, so that the ring at the end would go unnoticed.
  if (!is_ending_) {
    board_.commands.sleep(seen, limit);
  }
  lock.lock();
  --resting_;
  leader_seen_ = Clock::now();
  changed_.notify_one();
}

void Session::serve() {
  // The gaps between one call's commands, and between the calls of a loop, are shorter than this.
  constexpr microseconds linger(1000);
  // A nap would add more than a hundredth to a shorter wait for the device.
  constexpr microseconds patience(20000);
  constexpr microseconds longest_nap(1000);
  const std::thread::id self = std::this_thread::get_id();
  for (;; stand_by()) {
    if (const std::lock_guard lock(mutex_); is_ending_) {
      return;
    } else if (standing_by_ == 0 && threads_.size() <= remote::most_queues) {
      add_thread();
    }
    take_lead();
    Clock::time_point last_move = Clock::now();
    for (std::uint32_t seen = 0; !is_ending_;) {
      const std::uint32_t earlier = std::exchange(seen, board_.commands.rings());
      const bool has_rung = earlier != seen;
      const Executor::Round round = executor_.advance();
      const Clock::time_point now = Clock::now();
      if (!round.has_moved && leader_ != self) {
        break;
      }
      take_lead();
      leader_seen_ = now;
      last_move = round.has_moved || has_rung ? now : last_move;
      const int own_cpu = sched_getcpu();
      const int clients_cpu = board_.clients_cpu.load(std::memory_order_relaxed);
      const bool is_tired = now - last_move > (round.is_waiting ? patience : linger) ||
                            (remote::has_few_cores() && !round.has_moved && !round.is_waiting);
      if (own_cpu == clients_cpu || is_tired) {
        keep_off(clients_cpu);
      }
      publish_cpu(0, own_cpu);
      if (is_tired) {
        rest(seen, round.is_waiting ? std::min<Seconds>((now - last_move) / 200, longest_nap)
                                    : Seconds(INFINITY));
      } else if (!round.has_moved) {
        remote::spin_once();
      }
    }
  }
}

}  // namespace breakeven::server
