#include "python/native/gate.hpp"

#include "python/native/calls.hpp"
#include "python/native/inquiry.hpp"
#include "python/native/pool.hpp"
#include "python/native/without_gil.hpp"

#define NPY_NO_DEPRECATED_API NPY_API_VERSION
#include <numpy/ndarraytypes.h>

#include <numeric>

namespace breakeven::python {
namespace {

namespace nb = nanobind;

void throw_if_raised() {
  if (PyErr_Occurred() != nullptr) {
    throw nb::python_error();
  }
}

/// Leaves the library's function, which no `except Exception` can prevent.
[[noreturn]] void end_inquiry() {
  PyErr_SetNone(PyExc_GeneratorExit);
  throw nb::python_error();
}

/// `original` returns null if it raises. The result is null if that has yet to run.
template <class Original>
nb::object run(const Job& job, dropin::Library& library, bool is_forced, const Original& original) {
  const dropin::Takeover& engine = takeover();
  nb::object result;
  Index count = 0;
  {
    WithoutGil released;
    const auto own_call = [&] {
      return released.with_gil([&]() -> Index {
        result = PyErr_Occurred() == nullptr ? original() : nb::object();
        return result.is_valid() ? 0 : 1;
      });
    };
    const auto prepare = [&] {
      return released.with_gil([&]() -> Index {
        const nb::object is_fit = apply(job.prepare);
        forgive();
        return is_fit.is(Py_True) ? 0 : 1;
      });
    };
    const auto finish = [&] {
      return released.with_gil([&]() -> Index {
        open_pool();
        result = apply(job.finish, nb::make_tuple(count));
        forgive();
        return result.is_valid() && !result.is_none() ? 0 : 1;
      });
    };
    dropin::Offer offer{job.call, OwnCall::of(own_call),
                        job.prepare.is_none() ? OwnCall() : OwnCall::of(prepare),
                        OwnCall::of(finish)};
    offer.call.count = &count;
    engine.offer(library, offer, is_forced);
  }
  throw_if_raised();
  return result;
}

dropin::Forecast foresee(const Job& job, dropin::Library& library) {
  const dropin::Takeover& engine = takeover();
  const WithoutGil released;
  return engine.foresee(library, job.call);
}

void answer_inquiry(const Job& job, dropin::Library& library) {
  if (inquiry != nullptr) {
    inquiry->forecast = foresee(job, library);
    end_inquiry();
  }
}

}  // namespace

nb::object run_on_device(const Job& job, void* library, bool is_first) {
  auto& behind = *static_cast<dropin::Library*>(library);
  answer_inquiry(job, behind);
  if (is_first && !foresee(job, behind).is_on_device) {
    return nb::none();
  }
  const nb::object result = run(job, behind, !is_first, [] { return nb::object(); });
  return result.is_valid() ? result : nb::none();
}

Gate::Gate(nb::object original, nb::object plan, std::pair<Py_ssize_t, nb::str> weighed,
           nb::object array_type, void* library)
    : original_(std::move(original)),
      plan_(std::move(plan)),
      weighed_(std::move(weighed)),
      array_type_(std::move(array_type)),
      library_(static_cast<dropin::Library*>(library)) {}

bool Gate::has_elements(PyObject* argument, Py_ssize_t least) const {
  if (argument == nullptr || !array_type_.is(nb::handle(argument).type())) {
    return false;
  }
  auto* const array = reinterpret_cast<PyArrayObject*>(argument);
  const npy_intp* const sizes = PyArray_DIMS(array);
  return std::accumulate(sizes, sizes + PyArray_NDIM(array), npy_intp{1}, std::multiplies{}) >=
         least;
}

bool Gate::is_large(PyObject* arguments, PyObject* named) const {
  const auto member = [](PyObject* tuple, Py_ssize_t place) {
    return place < PyTuple_GET_SIZE(tuple) ? PyTuple_GET_ITEM(tuple, place) : nullptr;
  };
  PyObject* weighed = member(arguments, weighed_.first);
  if (weighed == nullptr && named != nullptr) {
    weighed = PyDict_GetItem(named, weighed_.second.ptr());
  }
  PyObject* factors = member(arguments, 0);
  factors = factors != nullptr && PyTuple_Check(factors) ? member(factors, 0) : factors;
  return has_elements(weighed, least_size) || has_elements(factors, factors_discount * least_size);
}

PyObject* Gate::enter(PyObject* self, PyObject* arguments, PyObject* named) noexcept try {
  return nb::inst_ptr<Gate>(self)->call(arguments, named).release().ptr();
} catch (nb::python_error& error) {
  error.restore();
  return nullptr;
} catch (const std::exception& error) {
  return PyErr_Format(PyExc_RuntimeError, "%s", error.what());
}

nb::object Gate::call(PyObject* arguments, PyObject* named) const {
  const auto original = [&] { return apply(original_, arguments, named); };
  nb::object result;
  if (is_large(arguments, named)) {
    result = apply(plan_, arguments, named);
    forgive();
    throw_if_raised();
    if (result.is_valid() && nb::isinstance<Job>(result)) {
      answer_inquiry(nb::cast<const Job&>(result), *library_);
      result = run(nb::cast<const Job&>(result), *library_, false, original);
    }
  }
  if (!result.is_valid() || result.is_none()) {
    if (inquiry != nullptr) {
      end_inquiry();
    }
    result = original();
  }
  return result;
}

}  // namespace breakeven::python
