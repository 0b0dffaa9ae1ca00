#pragma once

#include "dropin/entry.hpp"
#include "host/fortran_words.hpp"

// QR, least squares, eigenvalues and the SVD. The least of these calls takes microseconds, so
// their long argument lists are read at run time, by one function.
namespace breakeven::dropin {

/// The body of each such symbol. Like enter(), it forwards with no destructor pending.
void enter_decomposition(Symbol& symbol, const void* caller, Family family,
                         const host::FortranWords& words);

template <Routine R, ScalarType S, class... Addresses>
void enter_decomposition(Symbol& symbol, const void* caller, Addresses... addresses) {
  static_assert(sizeof...(Addresses) == std::ranges::count_if(describe(R).arguments, [](char c) {
                  return is_passed(c, S);
                }));
  enter_decomposition(symbol, caller, {R, S}, host::FortranWords(addresses...));
}

}  // namespace breakeven::dropin
