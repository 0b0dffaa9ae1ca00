#pragma once

#include "dropin/entry.hpp"

#include <cstdarg>

namespace breakeven::dropin {

/// Makes a copy of many elements, which the core may share among threads.
void copy_long(const Binding& binding, const void* caller, ScalarType scalar, void* n, void* x,
               void* incx, void* y, void* incy);

/// Passes a call on with five arguments, and as many of the words after them as a string routine
/// may take.
void forward_with_more(void* function, void* n, void* x, void* incx, void* y, void* incy,
                       std::va_list more);

/// The body of every name of ?copy. Nearly all calls are short, and only pass through. Fortran
/// libraries have string routines called scopy and ccopy too, whose further arguments are in
/// `more`.
inline void enter_copy(Symbol& symbol, const void* caller, ScalarType scalar, void* n, void* x,
                       void* incx, void* y, void* incy, std::va_list more) {
  const Binding& binding = binding_for(symbol, caller);
  const Library& library = *binding.library;
  if (!library.is_blas) {
    if (binding.narrows) {
      require_narrow(symbol, {*static_cast<Index*>(n), *static_cast<Index*>(incx),
                              *static_cast<Index*>(incy)});
    }
    forward_with_more(binding.function, n, x, incx, y, incy, more);
  } else if (load_integer(n, library.wide) < StridedCopy::shortest_shared) {
    forward(binding.function, std::index_sequence<>{}, n, x, incx, y, incy);
  } else {
    copy_long(binding, caller, scalar, n, x, incx, y, incy);
  }
}

}  // namespace breakeven::dropin
