#pragma once

#include <nanobind/nanobind.h>

// Calls from here into Python.
namespace breakeven::python {

/// Calls a function with a tuple and a dictionary. Null if it raised. Any Python code may give up
/// the GIL, so every call goes through this, which is shielded().
nanobind::object apply(nanobind::handle function, nanobind::handle arguments = nanobind::tuple(),
                       nanobind::handle named = {});

/// Whether an exception only says that a step of ours cannot serve a call, so that the library's
/// own function may have the last word. It must be a plain error, raised within the package, NumPy
/// or SciPy. One from a signal handler, from another thread, or from any other code of the
/// program's, is not.
bool is_own_error(nanobind::handle error);

/// Clears the exception that is being raised, if there is one and it is_own_error().
void forgive();

}  // namespace breakeven::python
