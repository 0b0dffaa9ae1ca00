#pragma once

#include <nanobind/nanobind.h>

// Calls from here into Python.
namespace breakeven::python {

/// Calls a function with a tuple and a dictionary. Null if it raised. Any Python code may give up
/// the GIL, so every call goes through this, which is shielded().
nanobind::object apply(nanobind::handle function, nanobind::handle arguments = nanobind::tuple(),
                       nanobind::handle named = {});

}  // namespace breakeven::python
