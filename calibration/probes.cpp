#include "calibration/probes.hpp"

#include "basics/formatted.hpp"
#include "calibration/problem.hpp"
#include "policy/model.hpp"
#include "routines/batch.hpp"
#include "routines/emulation.hpp"

namespace breakeven::calibration {
namespace {

/// Results are compared at a size that no BLAS threads, since its workers would then spin through
/// the timings that follow.
constexpr Index checked_size = 48;
constexpr Index checked_items = 16;
constexpr Index largest_size = 4096;
/// A BLAS changes its code and its threads at sizes of its own, so its samples lie closer.
constexpr Sizes host_sizes{4, largest_size, 1.5};
constexpr Sizes host_shape_sizes{10, largest_size, 1.5};
constexpr Sizes device_sizes{8, largest_size, 2};
constexpr Sizes device_shape_sizes{32, largest_size, 2};
/// A skinny decomposition is a chain of small kernels, a few for each column, so it takes a
/// millisecond at any size and grows slowly.
constexpr Sizes device_decomposition_shape_sizes{128, 2 * largest_size, 2.5, 1};
constexpr Call thin_product{.m = 4096, .n = 4, .k = 1024};

bool is_right(const std::function<void(const Call&)>& run, const host::Executor& reference,
              Family family) {
  const Call shape = checked_call(family);
  const Problem tried(shape, 1);
  const Problem expected(shape, 1);
  run(tried.call());
  reference.run(expected.call());
  return tried.agrees_with(expected);
}

Sample time_runs(Problem& problem, int repetitions, double allowed_seconds, int& runs,
                 const std::function<void(const Call&)>& run) {
  return repeat(flops(problem.call()), repetitions, allowed_seconds, [&] {
    if (runs++ > 0) {
      problem.reset();
    }
    const Stopwatch clock;
    run(problem.call());
    return clock.seconds();
  });
}

/// Its outcome has the kernels' time if `timed`.
offload::Outcome run_on_device(offload::ActiveDevice& device, const Call& call,
                               const Limits& limits, const host::Executor& host,
                               bool timed = false) {
  offload::Outcome outcome = offload::run(device, call, limits, host, timed);
  if (outcome.redo == Redo::out_of_memory) {
    throw OutOfMemory(outcome.message);
  }
  // Now and then a random matrix is nearly singular in single precision.
  constexpr std::array harmless{Redo::none, Redo::negligible_pivot, Redo::near_threshold,
                                Redo::inaccurate_result, Redo::defective};
  if (std::ranges::count(harmless, outcome.redo) == 0) {
    throw DeviceError(outcome.message.empty() ? "it failed on a well-conditioned matrix"
                                              : outcome.message);
  }
  return outcome;
}

/// For a call whose result nobody needs: if the device fails midway, this one throws Error.
host::Executor no_host() { return {nullptr, nullptr, 1}; }

void run_once(offload::ActiveDevice& device, const Call& shape, const Limits& limits) {
  // That method needs the host, and has the kernels of a plain QR.
  Call call = shape;
  call.routine = method_of(shape) == Method::two_pass_qr ? Routine::qr : shape.routine;
  const Problem problem(call, 1, Problem::Conditioning::good);
  run_on_device(device, problem.call(), limits, no_host());
}

Limits untiled(Limits limits) {
  limits.tile = largest_size;
  return limits;
}

bool can_emulate(offload::ActiveDevice& device, const Call& call, const Limits& limits) {
  const Call way = with_method(call, Method::emulated);
  return suits(Method::emulated, call) && offload::has_kernels(device, way) &&
         tile(way, untiled(limits)).fits;
}

/// Flops a second of one call's kernels. It needs no host.
double gauge_kernels(offload::ActiveDevice& device, const Call& shape, Limits limits) {
  const Problem problem(shape, 1);
  limits.threads = 1;
  // The first run loads kernels, and this thread may lose its core for a time slice during another.
  constexpr double longest_stall_seconds = 0.02;
  double seconds = INFINITY;
  for (int run = 0; run < (seconds < longest_stall_seconds ? 3 : 2); ++run) {
    seconds = std::min(
        seconds,
        run_on_device(device, problem.call(), untiled(limits), no_host(), true).kernel_seconds);
  }
  return seconds > 0 ? flops(shape) / seconds : 0;
}

/// Whole calls of one shape, at growing sizes, for as long as memory lasts.
Curve sweep_calls(Family family, Shape shape, const Effort& effort, const Sizes& sizes, int threads,
                  const std::function<void(const Call&)>& run, Side side) {
  // The shapes of a routine share half as much time as its square has.
  const auto shapes = static_cast<double>(shapes_of(family).size());
  const double box_seconds = effort.box_seconds / (shape.empty() ? 1 : std::min(2 * shapes, 8.0));
  Curve curve;
  const auto attempt = [&](Index n, double allowed_seconds) {
    const Stopwatch set_up;
    Problem problem(shaped_call(family, shape, n), threads);
    Trial trial{set_up.seconds()};
    if (side == Side::gpu) {  // The first run at a size may load kernels.
      run(problem.call());
      ++trial.runs;
    }
    const auto measure = [&] {
      return time_runs(problem, effort.repetitions, allowed_seconds, trial.runs, run);
    };
    curve.push_back(side == Side::cpu ? outlast_stall(curve, measure) : measure());
    trial.run_seconds = curve.back().seconds;
    return trial;
  };
  try {
    sweep(box_seconds, sizes, attempt);
  } catch (const OutOfMemory&) {
    // The square's curve stands in for what is missing.
  }
  return curve;
}

}  // namespace

Curve probe_host(const host::Executor& executor, const host::Executor& reference, Family family,
                 const Effort& effort) {
  const auto run = [&](const Call& call) { executor.run(call); };
  if (!executor.supports(square_call(family, 1)) || !is_right(run, reference, family)) {
    return {};
  }
  return sweep_calls(family, {}, effort, host_sizes, executor.threads(), run, Side::cpu);
}

Curves probe_host_shapes(const host::Executor& executor, Family family, const Effort& effort) {
  const auto run = [&](const Call& call) { executor.run(call); };
  Curves curves;
  for (const Shape shape : shapes_of(family)) {
    curves[curve_name(family, shape)] =
        sweep_calls(family, shape, effort, host_shape_sizes, executor.threads(), run, Side::cpu);
  }
  return curves;
}

double probe_host_stream(const host::Executor& executor) {
  Problem problem(thin_product, executor.threads());
  int runs = 0;
  return operand_bytes(thin_product) /
         time_runs(problem, 3, 0.02, runs, [&](const Call& call) { executor.run(call); }).seconds;
}

Call shrunk(Call call, Index divisor) {
  if (pipeline_of(call) == Pipeline::batch) {
    call.batch = divide_up(call.batch, divisor * divisor * divisor);
  } else {
    for (Index* size : {&call.m, &call.n, &call.k}) {
      *size = divide_up(*size, divisor);
    }
  }
  return call;
}

double time_sample(const host::Executor& executor, const Call& shape, int runs) {
  double least = INFINITY;
  if (executor.supports(shape)) {
    Problem problem(shape, 1);
    for (int done = 0; done < runs;) {
      least = std::min(least, time_runs(problem, 1, 0, done, [&](const Call& call) {
                                executor.run(call);
                              }).seconds);
    }
  }
  return least;
}

DeviceCurves probe_device(offload::ActiveDevice& device, const host::Executor& reference,
                          Family family, const Effort& effort, const Limits& limits) {
  const auto run = [&](const Call& call) { run_on_device(device, call, limits, reference); };
  check_device(device, reference, family, limits);
  DeviceCurves curves;
  Curve& squares = curves.calls[family.name()];
  const auto attempt = [&](Index n, double allowed_seconds) {
    const Stopwatch set_up;
    Problem problem(square_call(family, n), limits.threads, Problem::Conditioning::good);
    Trial trial{set_up.seconds()};
    // The first runs at a size allocate memory and load kernels.
    const auto kernel = [&] {
      problem.reset();
      return run_on_device(device, problem.call(), untiled(limits), reference, true).kernel_seconds;
    };
    const double cold = kernel();
    const double warm = kernel();
    problem.reset();
    const Sample whole =
        time_runs(problem, effort.repetitions, allowed_seconds / 2, trial.runs, run);
    if (warm > 0) {
      curves.kernels.push_back({whole.work, std::min(cold, warm)});
      squares.push_back(whole);
    }
    trial.run_seconds = whole.seconds;
    trial.runs += 2;
    return trial;
  };
  try {
    sweep(effort.box_seconds, device_sizes, attempt);
  } catch (const OutOfMemory&) {
    if (squares.empty()) {
      throw;
    }
  }
  const bool decomposes = describe(family.routine).pipeline == Pipeline::decomposition;
  const Effort shape_effort =
      decomposes ? Effort{1.5 * effort.box_seconds, effort.repetitions / 2} : effort;
  const Sizes& sizes = decomposes ? device_decomposition_shape_sizes : device_shape_sizes;
  for (const Shape shape : shapes_of(family)) {
    curves.calls[curve_name(family, shape)] =
        sweep_calls(family, shape, shape_effort, sizes, limits.threads, run, Side::gpu);
  }
  for (const Method method : describe(family.routine).methods) {
    if (const std::optional<Rival> rival = rival_of(method);
        rival && method != Method::emulated &&
        offload::has_kernels(device, with_method(shaped_call(family, rival->shape, 1), method))) {
      const auto run_by = [&](const Call& call) { run(with_method(call, method)); };
      const Effort brief{effort.box_seconds / (rival->shape.empty() ? 4 : 1),
                         effort.repetitions / 2};
      curves.calls[curve_name(family, method)] = sweep_calls(
          family, rival->shape, brief, device_shape_sizes, limits.threads, run_by, Side::gpu);
    }
  }
  return curves;
}

std::optional<Curve> probe_emulation(offload::ActiveDevice& device, const host::Executor& reference,
                                     Family gemm, const Effort& effort, const Limits& limits) {
  const auto run = [&](const Call& call, const Limits& within) {
    return run_on_device(device, with_method(call, Method::emulated), within, reference, true);
  };
  Curve curve;
  const auto attempt = [&](Index n, double /*allowed_seconds*/) {
    const Stopwatch set_up;
    const Problem problem(square_call(gemm, n), limits.threads);
    Trial trial{set_up.seconds(), 0, 2};
    const double cold = run(problem.call(), untiled(limits)).kernel_seconds;
    const Stopwatch clock;
    const double warm = run(problem.call(), untiled(limits)).kernel_seconds;
    trial.run_seconds = clock.seconds();
    curve.push_back(summarize(flops(problem.call()), {std::min(cold, warm)}));
    return trial;
  };
  Limits tiny = limits;
  tiny.tile = checked_size;
  Sizes sizes{emulation_leaf, longest_emulated(gemm.scalar)};
  while (sizes.largest >= sizes.first &&
         !can_emulate(device, square_call(gemm, sizes.largest), limits)) {
    sizes.largest /= 2;
  }
  if (sizes.largest < sizes.first || !reference.supports(gemm.call())) {
    return std::nullopt;
  }
  try {
    if (is_right([&](const Call& call) { run(call, tiny); }, reference, gemm)) {
      sweep(effort.box_seconds, sizes, attempt);
    }
  } catch (const OutOfMemory&) {
    // The sizes so far stand.
  } catch (const DeviceError&) {
    curve.clear();
  }
  return curve;
}

double probe_device_stream(offload::ActiveDevice& device, const host::Executor& reference,
                           const Limits& limits) {
  const Problem problem(thin_product, limits.threads);
  const auto kernel = [&] {
    return run_on_device(device, problem.call(), untiled(limits), reference, true).kernel_seconds;
  };
  kernel();
  return rate(repeat(operand_bytes(thin_product), 2, 0.02, kernel));
}

Call checked_call(Family family) {
  Call shape = square_call(family, checked_size);
  shape.batch = std::min(shape.batch, checked_items);
  // A tall matrix is well-conditioned, and its last reflector is not a matter of taste.
  shape.m *= describe(family.routine).pipeline == Pipeline::decomposition ? 2 : 1;
  return shape;
}

void check_device(offload::ActiveDevice& device, const host::Executor& reference, Family family,
                  const Limits& limits) {
  const auto run = [&](const Call& call) {
    // Whether the numbers are the host's business can be a matter of rounding.
    if (const Redo redo = run_on_device(device, call, limits, reference).redo;
        redo != Redo::none && redo != Redo::inaccurate_result) {
      reference.run(call);
    }
  };
  if (!is_right(run, reference, family)) {
    throw WrongResult(formatted("its {} differs from the host's", family.name()));
  }
}

void load_kernels(offload::ActiveDevice& device, Family family, Limits limits) {
  // Vendors have other kernels for small matrices than for large.
  constexpr std::array<Index, 2> sizes{checked_size, 512};
  limits.threads = 1;
  for (const Index size : std::span(sizes).first(is_batch(family.routine) ? 1 : 2)) {
    run_once(device, square_call(family, size), limits);
  }
}

FamilySet loaded_with(Family family) {
  FamilySet loaded;
  loaded.set(family.index());
  for (const Routine kernel : describe(method_of(square_call(family, checked_size))).kernels) {
    if (!describe(kernel).is_lapack()) {
      loaded.set(Family{kernel, family.scalar}.index());
    }
  }
  return loaded;
}

// One step with one chunk is never partly written.
void warm_up(offload::ActiveDevice& device) { run_once(device, square_call({}, checked_size), {}); }

Gauge gauge_device(offload::ActiveDevice& device, ScalarType scalar, const Limits& limits) {
  // No card that reaches this natively has integers fast enough to gain by emulation.
  constexpr double fast_flops_per_second = 4e12;
  const Family gemm{Routine::gemm, real_type(scalar)};
  Gauge gauge{.link_bytes_per_second = gauge_link(device, limits.threads)};
  constexpr Index size = 640;
  const double native = gauge.flops_per_second.at(Gauge::place_of(scalar)) =
      gauge_kernels(device, square_call(gemm, size), limits);
  const Call emulated = with_method(square_call(gemm, emulated_gauge_order), Method::emulated);
  try {
    if (native < fast_flops_per_second && can_emulate(device, emulated, limits)) {
      gauge.emulated_flops_per_second = gauge_kernels(device, emulated, limits);
    }
  } catch (const Error&) {
    // The native rate stands.
  }
  return gauge;
}

}  // namespace breakeven::calibration
