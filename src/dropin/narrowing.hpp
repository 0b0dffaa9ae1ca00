#pragma once

#include "dropin/arguments.hpp"
#include "dropin/libraries.hpp"

// Calls of a 64-bit name that only a 32-bit library can serve. That reads the low half of each
// integer, so the arguments need only be checked, and the integers that it writes widened.
namespace breakeven::dropin {

/// Ends the process if one of them needs more than 32 bits.
void require_narrow(const Symbol& symbol, std::initializer_list<Index> integers);
void require_narrow(const Symbol& symbol, const CallerArguments& arguments);

/// For a LAPACK routine.
void call_and_widen(void* function, const CallerArguments& arguments);

}  // namespace breakeven::dropin
