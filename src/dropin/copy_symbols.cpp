// Every exported name of ?copy, which is no routine of the table: it never runs on a device.
#include "dropin/copy.hpp"

using breakeven::ScalarType;
using breakeven::dropin::Symbol;

// A function owns the stack slots of the parameters that it declares, and may write to them. So no
// symbol declares one that a caller may leave out. `naming` is an index into host::namings.
#define EXPORT_COPY(name, naming, scalar)                                                      \
  extern "C" BREAKEVEN_API void name(void* n, void* x, void* incx, void* y, void* incy, ...) { \
    static constinit Symbol symbol{#name, naming};                                             \
    std::va_list more;                                                                         \
    va_start(more, incy);                                                                      \
    breakeven::dropin::enter_copy(symbol, __builtin_return_address(0), scalar, n, x, incx, y,  \
                                  incy, more);                                                 \
    va_end(more);                                                                              \
  }

#define EXPORT_COPIES(t)                          \
  EXPORT_COPY(t##copy_, 0, ScalarType::t)         \
  EXPORT_COPY(t##copy_64_, 1, ScalarType::t)      \
  EXPORT_COPY(scipy_##t##copy_, 2, ScalarType::t) \
  EXPORT_COPY(scipy_##t##copy_64_, 3, ScalarType::t)

EXPORT_COPIES(s)
EXPORT_COPIES(d)
EXPORT_COPIES(c)
EXPORT_COPIES(z)
