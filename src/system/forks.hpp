#pragma once

namespace breakeven::system {

/// Changes in the child of every fork(), where other threads and their locks are gone.
unsigned fork_generation();

/// Has the child of every fork() call `handler`. For use while loading, in place of
/// pthread_atfork().
void add_child_handler(void (*handler)());

/// The arguments of pthread_atfork().
struct ForkHandlers {
  void (*before)();
  void (*in_parent)();
  void (*in_child)();
};

/// What fork_generation(), ForkFence and RestAtFork need. They are registered at load, but not by
/// the sealed core: a fork may be under way as that is opened, so the drop-in's own handlers call
/// these.
ForkHandlers fork_handlers();

}  // namespace breakeven::system
