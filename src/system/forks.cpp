#include "system/forks.hpp"

#include "basics/made_once.hpp"
#include "system/fork_fence.hpp"
#include "system/module.hpp"
#include "system/rest_at_fork.hpp"

namespace breakeven::system {
namespace {

std::atomic<unsigned> generation{0};

std::vector<void (*)()>& child_handlers() {
  return made_once([] { return std::vector<void (*)()>(); });
}

void before() {
  RestAtFork::rest_all();
  ForkFence::before_fork();
}

void in_child() {
  ForkFence::after_fork_in_child();
  ++generation;
  for (const auto handler : child_handlers()) {
    handler();
  }
}

constexpr ForkHandlers handlers{before, ForkFence::after_fork_in_parent, in_child};

[[maybe_unused]] const int registered =
    is_sealed_core() ? 0 : pthread_atfork(handlers.before, handlers.in_parent, handlers.in_child);

}  // namespace

unsigned fork_generation() { return generation.load(std::memory_order_relaxed); }

void add_child_handler(void (*handler)()) { child_handlers().push_back(handler); }

ForkHandlers fork_handlers() { return handlers; }

}  // namespace breakeven::system
