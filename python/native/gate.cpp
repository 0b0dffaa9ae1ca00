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

/// Frees a job's arrays and runs the original, which may need their memory.
template <class Original>
nb::object give_way(Job& job, const Original& original) {
  job.prepare = job.finish = job.arrays = nb::none();
  return original();
}

/// `original` returns null if it raises. The result is null if that has yet to run.
template <class Original>
nb::object run(Job& job, dropin::Library& library, bool is_forced, const Original& original) {
  const dropin::Takeover& engine = takeover();
  nb::object result;
  Index count = 0;
  {
    WithoutGil released;
    const auto own_call = [&] {
      return released.with_gil([&]() -> Index {
        result = PyErr_Occurred() == nullptr ? give_way(job, original) : nb::object();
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

/// Null if it raised.
nb::object settled(const Job& job, nb::object result) {
  const bool is_wanted = result.is_valid() && !result.is_none() && !job.settle.is_none() &&
                         takeover().is_canonical(job.call);
  return !is_wanted || apply(job.settle, nb::make_tuple(result)).is_valid() ? std::move(result)
                                                                            : nb::object();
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

nb::object run_on_device(Job& job, void* library, bool is_first) {
  auto& behind = *static_cast<dropin::Library*>(library);
  answer_inquiry(job, behind);
  if (is_first && !foresee(job, behind).is_on_device) {
    return nb::none();
  }
  const nb::object result = settled(job, run(job, behind, !is_first, [] { return nb::object(); }));
  throw_if_raised();
  return result.is_valid() ? result : nb::none();
}

Gate::Gate(nb::object original, nb::object plan, std::pair<Py_ssize_t, nb::str> weighed,
           nb::object array_type, void* library, Py_ssize_t discount)
    : original_(std::move(original)),
      plan_(std::move(plan)),
      weighed_(std::move(weighed)),
      array_type_(std::move(array_type)),
      library_(static_cast<dropin::Library*>(library)),
      discount_(discount) {}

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
    return place < PyTuple_Size(tuple) ? PyTuple_GetItem(tuple, place) : nullptr;
  };
  PyObject* weighed = member(arguments, weighed_.first);
  if (weighed == nullptr && named != nullptr) {
    weighed = PyDict_GetItem(named, weighed_.second.ptr());
  }
  PyObject* factors = member(arguments, 0);
  factors = factors != nullptr && PyTuple_Check(factors) ? member(factors, 0) : factors;
  return has_elements(weighed, least_size / discount_) ||
         has_elements(factors, factors_discount * least_size);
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
  nb::object planned;
  if (is_large(arguments, named)) {
    planned = apply(plan_, arguments, named);
    forgive();
    throw_if_raised();
  }
  if (planned.is_valid() && nb::isinstance<Job>(planned)) {
    Job& job = nb::cast<Job&>(planned);
    answer_inquiry(job, *library_);
    const nb::object result = run(job, *library_, false, original);
    return settled(job, result.is_valid() && !result.is_none() ? result : give_way(job, original));
  }
  if (planned.is_valid() && !planned.is_none()) {
    return planned;
  }
  if (inquiry != nullptr) {
    end_inquiry();
  }
  return original();
}

}  // namespace breakeven::python
