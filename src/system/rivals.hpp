#pragma once

namespace breakeven::system {

/// From now on, a thread that sets up a userfaultfd through ioctl() first calls `give_way`, which
/// must not throw. Only the first call of this has any effect.
///
/// A mapping can have only one userfaultfd, and the kernel tells nobody that it has refused a
/// second.
void before_any_userfaultfd(void (*give_way)());

}  // namespace breakeven::system
