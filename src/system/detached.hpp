#pragma once

#include "system/descriptor.hpp"

#include <breakeven/decision.hpp>

#include <string>
#include <vector>

// Processes that are not this one's children.
namespace breakeven::system {

/// The descriptor that start_detached() hands over.
inline constexpr int inherited_descriptor = 3;

/// Starts a program in a session of its own, with /dev/null for its standard streams. This process
/// gets no SIGCHLD for it, and wait() does not see it. The program must close the descriptors above
/// `inherited_descriptor` itself. Throws std::system_error.
pid_t start_detached(const std::vector<std::string>& command,
                     const std::vector<std::string>& environment, const Descriptor& inherited);

/// The letter that ps shows for a process or a thread, or 0 if there is no such one.
char state_of(pid_t process);

/// Whether a signal or a debugger is holding it.
bool is_stopped(pid_t process);

/// Waits until it has released all that it held, and returns whether it did so within `limit`.
bool await_end_of(pid_t process, Seconds limit);

}  // namespace breakeven::system
