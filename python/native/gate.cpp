#include "python/native/gate.hpp"

#include "python/native/without_gil.hpp"

namespace breakeven::python {
namespace {

namespace nb = nanobind;

/// Null if it raised.
nb::object apply(nb::handle function, nb::handle arguments, nb::handle named = {}) {
  return nb::steal(PyObject_Call(function.ptr(), arguments.ptr(), named.ptr()));
}

/// Drops what a step of ours has raised, so that the original has the last word. An interrupt
/// stays.
void forgive() {
  if (PyErr_Occurred() != nullptr && PyErr_ExceptionMatches(PyExc_Exception) != 0) {
    PyErr_Clear();
  }
}

void throw_if_raised() {
  if (PyErr_Occurred() != nullptr) {
    throw nb::python_error();
  }
}

}  // namespace

Gate::Gate(nb::object original, nb::object plan, std::size_t weighed, nb::object array_type,
           void* library)
    : original_(std::move(original)),
      plan_(std::move(plan)),
      weighed_(weighed),
      array_type_(std::move(array_type)),
      library_(static_cast<dropin::Library*>(library)) {}

bool Gate::is_large(const nb::args& arguments) const {
  return weighed_ < arguments.size() && arguments[weighed_].type().is(array_type_) &&
         nb::cast<Py_ssize_t>(arguments[weighed_].attr(size_name_)) >= least_size;
}

nb::object Gate::run(const Job& job, const nb::args& arguments, const nb::kwargs& named) const {
  const dropin::Takeover& engine = takeover();
  nb::object result;
  Index count = 0;
  dropin::Answer answer{};
  {
    WithoutGil released;
    const auto original = [&] {
      return released.with_gil([&]() -> Index {
        result = PyErr_Occurred() == nullptr ? apply(original_, arguments, named) : nb::object();
        return result.is_valid() ? 0 : 1;
      });
    };
    const auto prepare = [&] {
      return released.with_gil([&]() -> Index {
        const nb::object is_fit = nb::steal(PyObject_CallNoArgs(job.prepare.ptr()));
        forgive();
        return is_fit.is(Py_True) ? 0 : 1;
      });
    };
    dropin::Offer offer{job.call, OwnCall::of(original),
                        job.prepare.is_none() ? OwnCall() : OwnCall::of(prepare)};
    offer.call.count = &count;
    answer = engine.offer(*library_, offer);
  }
  if (answer == dropin::Answer::done) {
    result = apply(job.finish, nb::make_tuple(count));
    forgive();
    result = result.is_none() ? nb::object() : result;
  }
  throw_if_raised();
  return result;
}

nb::object Gate::call(const nb::args& arguments, const nb::kwargs& named) const {
  nb::object result;
  if (is_large(arguments)) {
    const nb::object job = apply(plan_, arguments, named);
    forgive();
    throw_if_raised();
    if (job.is_valid() && !job.is_none()) {
      result = run(nb::cast<const Job&>(job), arguments, named);
    }
  }
  if (!result.is_valid()) {
    result = apply(original_, arguments, named);
    throw_if_raised();
  }
  return result;
}

}  // namespace breakeven::python
