#pragma once

#include "python/native/arrays.hpp"
#include "python/native/dropin.hpp"

namespace breakeven::python {

/// How one call of a library's function would run on the device.
struct Job {
  Call call;
  /// None, or it makes the operands ready, and returns whether they are fit for the device.
  nanobind::object prepare;
  /// Takes the call's count, and returns the function's result, or None for the original to run.
  nanobind::object finish;
  /// None, or it makes the signs and order of the function's result canonical, in place. That may
  /// be the original's result.
  nanobind::object settle;
  /// Keeps the operands alive.
  nanobind::object arrays;
};

/// Runs one of a series of jobs, and returns None unless the device has done it. The first is
/// routed, and the others follow it.
nanobind::object run_on_device(Job& job, void* library, bool is_first);

/// Stands in front of a library's function. It adds no frame, so the original's warnings name the
/// program's own line.
class Gate {
 public:
  /// An argument with fewer elements is not worth the time that a plan takes.
  static constexpr Py_ssize_t default_least_size = 1 << 17;
  static inline constinit std::atomic<Py_ssize_t> least_size{default_least_size};

  /// `plan` takes the function's arguments, and returns a Job, None, or the result itself. It is
  /// asked only if the argument with the `weighed` position or name is a large `array_type`, and no
  /// subclass, or if the first one holds very large factors. Each element of that argument
  /// counts as `discount` of them.
  Gate(nanobind::object original, nanobind::object plan,
       std::pair<Py_ssize_t, nanobind::str> weighed, nanobind::object array_type, void* library,
       Py_ssize_t discount);

  /// The type's `tp_call`.
  static PyObject* enter(PyObject* self, PyObject* arguments, PyObject* named) noexcept;

 private:
  /// A solve from factors may only pass over them once, so they must be this much larger to count.
  static constexpr Py_ssize_t factors_discount = 16;

  /// Null if the original raised.
  nanobind::object call(PyObject* arguments, PyObject* named) const;
  [[nodiscard]] bool is_large(PyObject* arguments, PyObject* named) const;
  [[nodiscard]] bool has_elements(PyObject* argument, Py_ssize_t least) const;

  nanobind::object original_;
  nanobind::object plan_;
  std::pair<Py_ssize_t, nanobind::str> weighed_;
  nanobind::object array_type_;
  dropin::Library* library_;
  Py_ssize_t discount_;
};

}  // namespace breakeven::python
