#pragma once

#include "dropin/arguments.hpp"

// The device needs none of a caller's work space, but a call that the library would refuse must
// still be refused, and one that it would answer must leave the same hints there.
namespace breakeven::dropin {

/// Whether the caller only asks how much work space is needed. The library then reads few of the
/// other arguments, so callers leave some null, and they must not be decoded.
bool is_query(const CallerArguments& arguments);

/// Whether the caller's lengths are at least these.
bool covers(const CallerArguments& arguments, const WorkSpace& wanted);

/// Has the library's `function` write the lengths that it would like into the first element of each
/// work space, which is also what it leaves there after a call, and returns them.
WorkSpace query_work_space(const CallerArguments& arguments, void* function);

}  // namespace breakeven::dropin
