#include "server/background.hpp"

#include "basics/formatted.hpp"
#include "system/detached.hpp"
#include "system/machine.hpp"

#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <filesystem>
#include <thread>

namespace breakeven::server {
namespace {

/// The threads that the work starts inherit it, unless they are given names of their own.
constexpr const char* thread_name = "background";

std::vector<pid_t> other_threads() {
  std::vector<pid_t> threads;
  std::error_code ignored;
  for (std::filesystem::directory_iterator task("/proc/self/task", ignored), end; task != end;
       task.increment(ignored)) {
    threads.push_back(std::stoi(task->path().filename()));
  }
  std::erase(threads, static_cast<pid_t>(syscall(SYS_gettid)));
  return threads;
}

/// Work that waits for a disk is slow too, and would be no faster in another server.
bool is_another_thread_runnable() {
  return std::ranges::any_of(other_threads(),
                             [](pid_t thread) { return system::state_of(thread) == 'R'; });
}

void keep_to_idle_cores(pid_t thread) {
  const sched_param lowest{};
  sched_setscheduler(thread, SCHED_IDLE, &lowest);
}

}  // namespace

Background::Background(std::function<void()> on_starvation)
    : on_starvation_(std::move(on_starvation)) {
  std::thread([this] { watch(); }).detach();
}

void Background::run(std::function<void()> work) {
  ++tasks_;
  tasks_.notify_one();
  std::thread([this, work = std::move(work)] {
    pthread_setname_np(pthread_self(), thread_name);
    if (has_given_way_) {
      keep_to_idle_cores(0);
    }
    work();
    --tasks_;
  }).detach();
}

void Background::give_way() {
  has_given_way_ = true;
  for (const pid_t thread : tasks_ > 0 ? other_threads() : std::vector<pid_t>()) {
    if (system::first_line(formatted("/proc/self/task/{}/comm", thread)) == thread_name) {
      keep_to_idle_cores(thread);
    }
  }
}

void Background::watch() {
  constexpr std::chrono::milliseconds period(100);
  constexpr std::clock_t least_progress = CLOCKS_PER_SEC / 50;
  constexpr int most_starved_periods = 8;
  // The program may be in a routine that we do not see.
  const auto end_of_lead = std::chrono::steady_clock::now() + std::chrono::milliseconds(300);
  for (int starved = 0;;) {
    tasks_.wait(0);
    const std::clock_t before = std::clock();
    std::this_thread::sleep_for(period);
    if (has_given_way_ || std::chrono::steady_clock::now() > end_of_lead) {
      give_way();
    }
    const bool is_starved = tasks_ > 0 && clients_ > 0 && std::clock() - before < least_progress &&
                            is_another_thread_runnable();
    starved = is_starved ? starved + 1 : 0;
    if (starved == most_starved_periods) {
      on_starvation_();
    }
  }
}

}  // namespace breakeven::server
