#include "python/native/calls.hpp"

#include "python/native/without_gil.hpp"

#include <algorithm>
#include <array>
#include <string_view>

namespace breakeven::python {
namespace {

namespace nb = nanobind;

/// Whether a module's name is of one of the packages that our steps run in.
bool is_own_package(nb::handle module) {
  constexpr std::array<std::string_view, 7> own{"breakeven",  "numpy",     "scipy",  "builtins",
                                                "contextlib", "functools", "inspect"};
  const std::string_view name =
      nb::isinstance<nb::str>(module) ? nb::borrow<nb::str>(module).c_str() : "";
  return std::ranges::count(own, name.substr(0, name.find('.'))) > 0;
}

}  // namespace

nb::object apply(nb::handle function, nb::handle arguments, nb::handle named) {
  PyObject* result = nullptr;
  shielded([&] { result = PyObject_Call(function.ptr(), arguments.ptr(), named.ptr()); });
  return nb::steal(result);
}

bool is_own_error(nb::handle error) {
  // Another thread can raise any class here, with no frame of its own, but gives it no message.
  if (!nb::isinstance(error, PyExc_Exception) ||
      (nb::tuple(error.attr("args")).empty() && !nb::isinstance(error, PyExc_MemoryError)) ||
      !is_own_package(nb::getattr(error.type(), "__module__", nb::none()))) {
    return false;
  }
  for (nb::object entry = error.attr("__traceback__"); !entry.is_none();
       entry = entry.attr("tb_next")) {
    if (!is_own_package(entry.attr("tb_frame").attr("f_globals").attr("get")("__name__"))) {
      return false;
    }
  }
  return true;
}

void forgive() {
  if (PyErr_Occurred() != nullptr) {
    if (nb::python_error error; !is_own_error(error.value())) {
      error.restore();
    }
  }
}

}  // namespace breakeven::python
