#pragma once

#include "api/operands.hpp"

#include <functional>
#include <memory>
#include <span>
#include <vector>

namespace breakeven::detail {

/// An asynchronous call. The queue's lock guards all of it.
struct Task {
  std::vector<api::NamedOperand> arguments;
  std::function<Decision()> work;
  unsigned generation = 0;

  /// The earlier ones that it must wait for, and whether each writes what it reads.
  std::vector<std::pair<std::shared_ptr<Task>, bool>> after;
  bool has_started = false;
  bool has_ended = false;
  Decision decision;
  std::exception_ptr failure;
};

}  // namespace breakeven::detail

// The process's asynchronous calls, which run on a few threads in any order that their memory
// allows.
namespace breakeven::api {

/// Queues a task, for which there should be up to `workers` threads. Waits if a thousand are
/// pending.
void submit(const std::shared_ptr<detail::Task>& task, std::size_t workers);

/// Queues a task that has failed before it could start, so that what reads its outputs fails too.
void submit_failed(const std::shared_ptr<detail::Task>& task);

bool has_ended(const detail::Task& task);
void wait_for(const detail::Task& task);

/// Stops the failure of a task that has ended from passing to those that are submitted later.
void forget(const detail::Task& task);

/// Waits for the tasks that a call with these arguments must come after. A task's own call waits
/// for none.
void wait_for_conflicts(std::span<const NamedOperand> arguments);

}  // namespace breakeven::api
