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
  /// Keeps the operands alive.
  nanobind::object arrays;
};

/// Stands in for a library's function. It adds no frame, so the original's warnings name the
/// program's own line.
class Gate {
 public:
  /// An argument with fewer elements is not worth the time that a plan takes.
  static constexpr Py_ssize_t default_least_size = 1 << 17;
  static inline constinit std::atomic<Py_ssize_t> least_size{default_least_size};

  /// `plan` takes the function's arguments, and returns a Job or None. It is asked only if the
  /// argument at the position `weighed` is a large `array_type`, and no subclass.
  Gate(nanobind::object original, nanobind::object plan, std::size_t weighed,
       nanobind::object array_type, void* library);

  nanobind::object call(const nanobind::args& arguments, const nanobind::kwargs& named) const;

 private:
  [[nodiscard]] bool is_large(const nanobind::args& arguments) const;
  /// Null if the original has yet to run.
  nanobind::object run(const Job& job, const nanobind::args& arguments,
                       const nanobind::kwargs& named) const;

  nanobind::object original_;
  nanobind::object plan_;
  std::size_t weighed_;
  nanobind::object array_type_;
  nanobind::str size_name_{"size"};
  dropin::Library* library_;
};

}  // namespace breakeven::python
