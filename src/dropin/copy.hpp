#pragma once

#include "dropin/entry.hpp"

namespace breakeven::dropin {

/// Makes a copy of many elements, which libbreakeven may share among threads.
void copy_long(const Binding& binding, const void* caller, ScalarType scalar, void* n, void* x,
               void* incx, void* y, void* incy);

/// The body of every name of ?copy. Nearly all calls are short, and only pass through. Fortran
/// libraries have string routines called scopy and ccopy too, so those get `more` words, which hold
/// whatever further arguments they take.
template <class... More>
void enter_copy(Symbol& symbol, const void* caller, ScalarType scalar, void* n, void* x, void* incx,
                void* y, void* incy, More... more) {
  const Binding& binding = binding_for(symbol, caller);
  const Library& library = *binding.library;
  if (!library.is_blas) {
    forward<0>(binding.function, n, x, incx, y, incy, more...);
  } else if (load_integer(reinterpret_cast<Word>(n), library.wide) < StridedCopy::shortest_shared) {
    forward<0>(binding.function, n, x, incx, y, incy);
  } else {
    copy_long(binding, caller, scalar, n, x, incx, y, incy);
  }
}

}  // namespace breakeven::dropin
