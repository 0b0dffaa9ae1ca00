#include "api/queue.hpp"

#include "system/guards.hpp"
#include "system/per_process.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>

namespace breakeven::api {
namespace {

using detail::Task;
using TaskPtr = std::shared_ptr<Task>;

struct Queue {
  std::mutex mutex;
  std::condition_variable changed;
  /// In the order of submission: those that have not ended, and those whose failure nobody has
  /// seen.
  std::vector<TaskPtr> tasks;
  std::size_t workers = 0;
};

/// Spares other calls the lock.
std::atomic<bool> has_been_used{false};
thread_local bool is_worker = false;

Queue& queue() { return system::process_wide<Queue>(); }

struct Conflict {
  bool exists = false;
  bool feeds = false;
};

Conflict conflict(const Task& earlier, std::span<const NamedOperand> later) {
  Conflict result;
  for (const NamedOperand& first : earlier.arguments) {
    for (const NamedOperand& second : later) {
      if ((first.written || second.written) && overlap(first.operand, second.operand)) {
        result = {true, result.feeds || (first.written && second.read)};
      }
    }
  }
  return result;
}

/// What a later call writes over no longer depends on the earlier one, nor on its failure.
void supersede(Task& earlier, std::span<const NamedOperand> later) {
  const auto place = [](const Operand& x) {
    return std::tie(x.data, x.rows, x.cols, x.ld, x.step, x.order);
  };
  std::erase_if(earlier.arguments, [&](const NamedOperand& first) {
    return first.written && std::ranges::any_of(later, [&](const NamedOperand& second) {
             return second.written && place(first.operand) == place(second.operand);
           });
  });
}

/// For a task that an earlier one's failure keeps from running.
void pass_on_loss(const std::exception_ptr& failure, std::span<const NamedOperand> arguments) {
  try {
    std::rethrow_exception(failure);
  } catch (const DataLost&) {
    for (const NamedOperand& argument : arguments) {
      if (argument.written && argument.operand.residence != nullptr) {
        argument.operand.residence->lose_with_input();
      }
    }
  }
}

bool can_start(const TaskPtr& task) {
  return !task->has_started &&
         std::ranges::all_of(task->after, [](const auto& other) { return other.first->has_ended; });
}

void run_task(Queue& all, std::unique_lock<std::mutex>& lock, const TaskPtr& task) {
  task->has_started = true;
  std::exception_ptr failure;
  for (const auto& [earlier, feeds] : std::exchange(task->after, {})) {
    failure = !failure && feeds ? earlier->failure : failure;
  }
  std::function<Decision()> work = std::exchange(task->work, {});
  const std::vector<NamedOperand> skipped = failure ? task->arguments : std::vector<NamedOperand>{};
  lock.unlock();
  Decision decision;
  try {
    if (failure) {
      pass_on_loss(failure, skipped);
    } else {
      decision = work();
    }
  } catch (...) {
    failure = std::current_exception();
  }
  // What it holds, perhaps a whole Context, goes before anyone is told that it has ended.
  work = {};
  lock.lock();
  task->decision = std::move(decision);
  task->failure = failure;
  task->has_ended = true;
  if (!failure) {
    std::erase(all.tasks, task);
  }
  all.changed.notify_all();
}

void serve(Queue& all) {
  constexpr std::chrono::seconds lingering(1);
  is_worker = true;
  std::unique_lock lock(all.mutex);
  while (all.changed.wait_for(lock, lingering,
                              [&] { return std::ranges::any_of(all.tasks, can_start); })) {
    run_task(all, lock, TaskPtr(*std::ranges::find_if(all.tasks, can_start)));
  }
  --all.workers;
}

std::size_t pending(const Queue& all) {
  return std::ranges::count(all.tasks, false, &Task::has_ended);
}

}  // namespace

void submit(const TaskPtr& task, std::size_t workers) {
  constexpr std::size_t most_pending = 1000;
  const system::Uncancellable uncancellable;
  has_been_used = true;
  Queue& all = queue();
  std::unique_lock lock(all.mutex);
  all.changed.wait(lock, [&] { return pending(all) < most_pending; });
  task->generation = system::fork_generation();
  for (const TaskPtr& earlier : all.tasks) {
    if (const auto [exists, feeds] = conflict(*earlier, task->arguments); exists) {
      task->after.emplace_back(earlier, feeds);
    }
  }
  if (all.workers < std::min(workers, pending(all) + 1)) {
    try {
      const auto need = all.workers == 0 ? system::ThreadNeed::function : system::ThreadNeed::speed;
      system::quiet_thread([&all] { serve(all); }, need).detach();
      ++all.workers;
    } catch (const std::system_error&) {
      if (all.workers == 0) {
        throw;
      }
    }
  }
  for (const auto& [earlier, feeds] : task->after) {
    supersede(*earlier, task->arguments);
  }
  all.tasks.push_back(task);
  all.changed.notify_all();
}

void submit_failed(const TaskPtr& task) {
  const std::lock_guard lock(queue().mutex);
  task->has_started = task->has_ended = true;
  queue().tasks.push_back(task);
}

// In the child of a fork, a task that had not ended never will.
bool has_ended(const Task& task) {
  const std::lock_guard lock(queue().mutex);
  return task.has_ended || task.generation != system::fork_generation();
}

void wait_for(const Task& task) {
  const system::Uncancellable uncancellable;
  std::unique_lock lock(queue().mutex);
  queue().changed.wait(
      lock, [&] { return task.has_ended || task.generation != system::fork_generation(); });
}

void forget(const Task& task) {
  const std::lock_guard lock(queue().mutex);
  std::erase_if(queue().tasks, [&](const TaskPtr& other) { return other.get() == &task; });
}

void wait_for_conflicts(std::span<const NamedOperand> arguments) {
  if (!has_been_used.load(std::memory_order_relaxed) || is_worker) {
    return;
  }
  Queue& all = queue();
  std::unique_lock lock(all.mutex);
  std::vector<TaskPtr> earlier;
  std::ranges::copy_if(all.tasks, std::back_inserter(earlier),
                       [&](const TaskPtr& task) { return conflict(*task, arguments).exists; });
  all.changed.wait(lock, [&] { return std::ranges::all_of(earlier, &Task::has_ended); });
  for (const TaskPtr& task : earlier) {
    supersede(*task, arguments);
  }
}

}  // namespace breakeven::api
