#include "transfer/team.hpp"

#include "system/guards.hpp"

#include <algorithm>
#include <exception>

namespace breakeven::transfer {

void BriefMutex::lock() {
  constexpr std::chrono::microseconds patience(100);
  if (!mutex_.try_lock() && !poll_for(patience, [&] { return mutex_.try_lock(); })) {
    mutex_.lock();
  }
}

Team::Team(BriefMutex& mutex, std::function<bool(Lock&)> work, const system::Cpus& cpus,
           int threads)
    : mutex_(mutex), work_(std::move(work)), workers_(std::max(threads, 1)) {
  for (std::size_t i = 0; i < std::max(cpus.size(), workers_.size()) && !cpus.empty(); ++i) {
    workers_[i % workers_.size()].cpus.push_back(cpus[i % cpus.size()]);
  }
  rest_at_fork_.emplace([this] { rest(); });
}

Team::~Team() {
  rest_at_fork_.reset();
  stop();
}

void Team::stop() {
  Lock lock(mutex_);
  stopping_ = true;
  lock.unlock();
  for (Worker& worker : workers_) {
    if (worker.thread.joinable()) {
      worker.is_awake = 1;
      worker.is_awake.notify_one();
      worker.thread.join();
      worker.is_awake = 0;
    }
  }
}

void Team::rest() {
  stop();
  Lock lock(mutex_);
  stopping_ = false;
  awake_ = 0;
  // A transfer may be under way with nobody waiting for it.
  if (work_(lock)) {
    recruit(1);
  }
}

void Team::wake(Worker& worker) {
  if (!worker.thread.joinable()) {
    worker.thread = system::quiet_thread([this, &worker] { run(worker); });
  }
  ++awake_;
  worker.is_awake = 1;
  worker.is_awake.notify_one();
}

void Team::recruit(int wanted, std::initializer_list<int> busy_cpus) {
  constexpr int fan_out = 3;
  wanted = stopping_ ? 0 : std::min(wanted, awake_ + fan_out);
  try {
    for (auto worker = workers_.begin(); worker != workers_.end() && awake_ < wanted; ++worker) {
      const bool would_displace = workers_.size() > 1 && worker->cpus.size() == 1 &&
                                  std::ranges::count(busy_cpus, worker->cpus.front()) > 0;
      if (worker->is_awake == 0 && !would_displace) {
        wake(*worker);
      }
    }
    if (awake_ == 0 && wanted > 0) {
      wake(workers_.front());
    }
  } catch (const std::exception&) {
    // A thread could not be started. Whoever waits for a job also works on it, so it ends with no
    // workers at all.
  }
}

void Team::run(Worker& worker) {
  // The gaps between one call's steps are shorter than a sleep and a wake-up.
  constexpr std::chrono::microseconds linger(200);
  system::bind_thread(worker.cpus);
  system::shorten_time_slice();
  Lock lock(mutex_);
  while (!stopping_) {
    if (!work_(lock) && !stopping_) {
      --awake_;
      worker.is_awake = 0;
      lock.unlock();
      if (!poll_for(linger, [&] { return worker.is_awake != 0; })) {
        worker.is_awake.wait(0);
      }
      lock.lock();
    }
  }
}

}  // namespace breakeven::transfer
