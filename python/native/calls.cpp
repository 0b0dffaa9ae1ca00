#include "python/native/calls.hpp"

#include "python/native/without_gil.hpp"

namespace breakeven::python {

namespace nb = nanobind;

nb::object apply(nb::handle function, nb::handle arguments, nb::handle named) {
  PyObject* result = nullptr;
  shielded([&] { result = PyObject_Call(function.ptr(), arguments.ptr(), named.ptr()); });
  return nb::steal(result);
}

}  // namespace breakeven::python
