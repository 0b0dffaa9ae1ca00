#pragma once

// NumPy's allocator, with the memory of freed arrays of middling size kept for the next of that
// size. malloc reuses such blocks too, but often after it has given their pages back, and a
// product's fresh pages cost more than its transfer. Both functions need the GIL.
namespace breakeven::python {

/// For the caller's context, unless the program has an allocator of its own there.
void open_pool();

/// Frees what it holds. Other contexts keep the allocator, which keeps nothing more.
void close_pool();

}  // namespace breakeven::python
