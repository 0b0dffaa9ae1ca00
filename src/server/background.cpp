#include "server/background.hpp"

#include "system/detached.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <filesystem>
#include <thread>

namespace breakeven::server {
namespace {

/// Work that waits for a disk is slow too, and would be no faster in another server.
bool is_another_thread_runnable() {
  std::error_code ignored;
  return std::ranges::any_of(std::filesystem::directory_iterator("/proc/self/task", ignored),
                             [](const std::filesystem::directory_entry& task) {
                               const pid_t thread = std::stoi(task.path().filename());
                               return thread != gettid() && system::state_of(thread) == 'R';
                             });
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
    const sched_param lowest{};
    sched_setscheduler(0, SCHED_IDLE, &lowest);
    work();
    --tasks_;
  }).detach();
}

void Background::watch() {
  constexpr std::chrono::milliseconds period(100);
  constexpr std::clock_t least_progress = CLOCKS_PER_SEC / 50;
  constexpr int most_starved_periods = 8;
  for (int starved = 0;;) {
    tasks_.wait(0);
    const std::clock_t before = std::clock();
    std::this_thread::sleep_for(period);
    const bool is_starved = tasks_ > 0 && clients_ > 0 && std::clock() - before < least_progress &&
                            is_another_thread_runnable();
    starved = is_starved ? starved + 1 : 0;
    if (starved == most_starved_periods) {
      on_starvation_();
    }
  }
}

}  // namespace breakeven::server
