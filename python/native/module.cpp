// The names that the package's Python code sees. _native.pyi describes them.
#include "python/native/calls.hpp"
#include "python/native/gate.hpp"
#include "python/native/inquiry.hpp"
#include "python/native/matmul.hpp"
#include "python/native/mirrors.hpp"
#include "python/native/pool.hpp"
#include "python/native/signs.hpp"
#include "python/native/without_gil.hpp"
#include "routines/routines.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>

namespace breakeven::python {
namespace {

namespace nb = nanobind;
using namespace nb::literals;

/// Throws std::invalid_argument unless the array has the shape and type that the call gives it.
void attach(Call& call, Slot slot, nb::handle given) {
  const Access access = accesses(call)[slot];
  if (!access.used()) {
    return;
  }
  const Input array =
      access.written ? Input(nb::cast<Output>(given, false)) : nb::cast<Input>(given, false);
  if (static_cast<Index>(array.shape(0)) != access.rows ||
      static_cast<Index>(array.shape(1)) != access.cols ||
      scalar_of(array) != access.type_in(call.scalar)) {
    throw std::invalid_argument("an operand has the wrong shape or type");
  }
  call[slot] = storage_of(array);
}

void make_job(Job* job, Routine routine, nb::object finish, nb::handle a, nb::handle b,
              nb::handle c, nb::handle values, nb::handle pivots, Index k, bool lower,
              Transpose transpose, bool unit_diagonal, Vectors vectors, double cutoff,
              nb::object prepare, Index item_order, Transpose transpose_others, nb::handle extra,
              Index first, Index form, bool host_factors_otherwise, double detour_bytes,
              nb::object settle, std::optional<std::pair<Index, Index>> shape, Metric metric,
              bool is_condensed) {
  const auto matrix = nb::cast<Input>(a, false);
  Call call{
      .routine = routine,
      .scalar = scalar_of(matrix),
      .triangle = lower ? Triangle::lower : Triangle::upper,
      .trans_a = transpose,
      .trans_b = transpose_others,
      .diagonal = unit_diagonal ? Diagonal::unit : Diagonal::stored,
      .m = shape ? shape->first : static_cast<Index>(matrix.shape(0)),
      .n = shape ? shape->second : static_cast<Index>(matrix.shape(1)),
      .k = k,
      .vectors = {describe(routine).has(Trait::nonsymmetric) ? Vectors::none : vectors, vectors},
      .eigen = {{Spectrum::Kind::indices, first, first + k}, form},
      .fit = {cutoff},
      .host_factors_otherwise = host_factors_otherwise,
      .distance = {metric, is_condensed},
      .detour_bytes = detour_bytes};
  if (!has(call, Trait::selects_values)) {
    call.eigen.spectrum = {};
  }
  if (const std::string_view objection = spec_of(call).objection(call); !objection.empty()) {
    throw std::invalid_argument(objection.data());
  }
  if (pipeline_of(call) == Pipeline::batch) {
    call.batch = call.n;
    call.m = call.n = item_order;
  }
  call.inputs = pipeline_of(call) == Pipeline::decomposition ? Inputs::kept : Inputs::as_lapack;
  for (const auto& [slot, array] : {std::pair{Slot::a, a},
                                    {Slot::b, b},
                                    {Slot::c, c},
                                    {Slot::values, values},
                                    {Slot::extra, extra}}) {
    attach(call, slot, array);
  }
  if (!pivots.is_none()) {
    const auto list = nb::cast<nb::ndarray<Index, nb::ndim<1>, nb::c_contig>>(pivots, false);
    if (static_cast<Index>(list.size()) != pivot_count(call)) {
      throw std::invalid_argument("the number of pivots is wrong");
    }
    call.pivots = {list.data()};
  }
  new (job) Job{call, std::move(prepare), std::move(finish), std::move(settle),
                nb::make_tuple(a, b, c, values, extra, pivots)};
}

nb::object call_unrouted(nb::handle function) {
  nb::object result;
  const auto call = [&] {
    result = apply(function);
    return Index{0};
  };
  takeover().unrouted(OwnCall::of(call));
  if (!result.is_valid()) {
    throw nb::python_error();
  }
  return result;
}

nb::object inquire(nb::handle function) {
  Inquiry asked;
  Inquiry* const outer = std::exchange(inquiry, &asked);
  const nb::object result = apply(function);
  inquiry = outer;
  if (!result.is_valid() && PyErr_ExceptionMatches(PyExc_GeneratorExit) == 0) {
    throw nb::python_error();
  }
  PyErr_Clear();
  const dropin::Forecast forecast = asked.forecast.value_or(dropin::Forecast{});
  return nb::make_tuple(forecast.routine.data(), forecast.is_on_device, forecast.reason.data(),
                        forecast.cpu_seconds, forecast.gpu_seconds, forecast.sentence.data());
}

nb::bytes page() {
  std::vector<char> buffer;
  for (;;) {
    const auto length = static_cast<std::size_t>(std::max(takeover().page(buffer), 0));
    if (length < buffer.size()) {
      return nb::bytes(buffer.data(), length);
    }
    buffer.resize(length + 1);
  }
}

int exchange_mode(int mode) {
  return static_cast<int>(
      exchange_choice(*takeover().settings, static_cast<dropin::Settings::Choice>(mode)));
}

void define_flags(nb::module_& module) {
  nb::enum_<Routine> routines(module, "Routine");
  for (const RoutineSpec& spec : specs::table) {
    routines.value(spec.name().data(), spec.routine);
  }
  nb::enum_<Part>(module, "Part")
      .value("full", Part::full)
      .value("lower", Part::lower)
      .value("upper", Part::upper);
  nb::enum_<Transpose>(module, "Transpose")
      .value("none", Transpose::none)
      .value("transpose", Transpose::transpose)
      .value("adjoint", Transpose::adjoint);
  nb::enum_<Metric>(module, "Metric")
      .value("euclidean", Metric::euclidean)
      .value("squared_euclidean", Metric::squared_euclidean)
      .value("city_block", Metric::city_block)
      .value("cosine", Metric::cosine)
      .value("correlation", Metric::correlation);
  nb::enum_<Vectors>(module, "Vectors")
      .value("none", Vectors::none)
      .value("thin", Vectors::thin)
      .value("full", Vectors::full);
}

void define(nb::module_& module) {
  nb::set_leak_warnings(false);  // The gates live as long as the libraries that they are in.
  module.attr("__version__") = BREAKEVEN_VERSION;
  define_flags(module);

  nb::class_<Job>(module, "Job")
      .def("__init__", make_job, "routine"_a, "finish"_a, "a"_a, "b"_a = nb::none(),
           "c"_a = nb::none(), "values"_a = nb::none(), "pivots"_a = nb::none(), "k"_a = 0,
           "lower"_a = true, "transpose"_a = Transpose::none, "unit_diagonal"_a = false,
           "vectors"_a = Vectors::thin, "cutoff"_a = -1.0, "prepare"_a = nb::none(),
           "item_order"_a = 0, "transpose_others"_a = Transpose::none, "extra"_a = nb::none(),
           "first"_a = 0, "form"_a = 1, "host_factors_otherwise"_a = false, "detour_bytes"_a = 0.0,
           "settle"_a = nb::none(), "shape"_a = nb::none(), "metric"_a = Metric::euclidean,
           "is_condensed"_a = false)
      .def_rw("prepare", &Job::prepare);
  // A slot spares a small call the copy of its arguments.
  const std::array<PyType_Slot, 2> slots{{{Py_tp_call, reinterpret_cast<void*>(Gate::enter)}, {}}};
  nb::class_<Gate>(module, "Gate", nb::type_slots(slots.data()))
      .def(nb::init<nb::object, nb::object, std::pair<Py_ssize_t, nb::str>, nb::object, void*,
                    Py_ssize_t>());
  module.def("run_on_device", run_on_device);
  module.def("inquire", inquire);
  module.def("is_own_error", is_own_error);
  module.def("take_over_every_size",
             [](bool every) { Gate::least_size = every ? 1 : Gate::default_least_size; });
  module.def("least_size", [] { return Gate::least_size.load(); });
  module.def("prepare_pool", prepare_pool);
  module.def("close_pool", close_pool);
  module.def("take_over_matmul", take_over_matmul);

  module.def("is_matrix", [](nb::handle given) {
    Input array;
    return nb::try_cast(given, array, false) && is_matrix(array);
  });
  module.def("copy", copy, "source"_a.noconvert(), "target"_a.noconvert(), "part"_a = Part::full);
  module.def("clear", clear, "array"_a.noconvert());
  module.def("convert", convert, "source"_a.noconvert(), "target"_a.noconvert());
  module.def("norms", norms, "array"_a.noconvert());
  module.def("unpack_vectors", unpack_vectors, "packed"_a.noconvert(), "imaginary"_a.noconvert(),
             "target"_a.noconvert());
  module.def("norm_if_mirrored", norm_if_mirrored, "array"_a.noconvert(), "conjugated"_a);
  module.def("average_with_mirror", average_with_mirror, "array"_a.noconvert(), "conjugated"_a);
  module.def("settle_signs", settle_signs, "leading"_a.noconvert(),
             "following"_a.noconvert() = nb::none());
  module.def("settle_spectrum", settle_spectrum, "values"_a.noconvert(),
             "vectors"_a.noconvert().none(), "has_pairs"_a);
  module.def("item_norms", item_norms, "stack"_a.noconvert(), "norms"_a.noconvert());

  module.def("open_dropin", [] { return reinterpret_cast<std::uintptr_t>(open_dropin()); });
  module.def("interpose", [] {
    takeover().launch();
    takeover().rebind(open_dropin(true));
  });
  module.def("library_behind", [](const nb::bytes& file, const char* routine) -> void* {
    return takeover().library_behind(file.c_str(), routine);
  });
  module.def("start_device", [] {
    const dropin::Takeover& engine = takeover();
    const WithoutGil released;
    engine.start_device();
  });
  module.def("page", page);
  module.def("call_unrouted", call_unrouted);
  module.def("exchange_mode", exchange_mode);
}

}  // namespace
}  // namespace breakeven::python

NB_MODULE(_native, module) { breakeven::python::define(module); }
