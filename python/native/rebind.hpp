#pragma once

namespace breakeven::python {

/// Has the libraries that are loaded call the drop-in, as if it had been loaded before them.
void rebind_to(void* dropin);

}  // namespace breakeven::python
