#pragma once

// NumPy's allocator, with the memory of freed arrays of middling size kept for the next of that
// size. malloc reuses such blocks too, but often after it has given their pages back, and a
// product's fresh pages cost more than its transfer. All these need the GIL.
namespace breakeven::python {

/// Finds NumPy's C API, which the others need. Throws if it is not one that this was built for.
void prepare_pool();

/// For the caller's context, unless the program has an allocator of its own there.
void open_pool();

/// Frees what it holds. Other contexts keep the allocator, which keeps nothing more.
void close_pool();

}  // namespace breakeven::python
