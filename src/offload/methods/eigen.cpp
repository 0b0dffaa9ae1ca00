#include "offload/methods/grading.hpp"
#include "offload/methods/methods.hpp"
#include "offload/methods/metric.hpp"
#include "offload/methods/steps.hpp"
#include "offload/methods/verification.hpp"
#include "routines/routines.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace breakeven::offload {
namespace {

double norm_of(const std::vector<double>& ascending) {
  return std::max(-ascending.front(), ascending.back());
}

/// Solves the standard problem in place, and checks the result.
std::vector<double> diagonalize(Workbench& bench, const Call& call, const DeviceMatrix& a,
                                const Numbers& diagonal, const DeviceMatrix& device_values) {
  const bool has_vectors = !is_values_only(call);
  const Probes probes(bench, call.n);
  const DeviceMatrix image =
      has_vectors ? product(bench, a, call.triangle, probes.vectors) : DeviceMatrix{};
  bench.launch({.routine = Routine::syevd,
                .triangle = call.triangle,
                .n = call.n,
                .a = a.storage,
                .c = a.storage,
                .values = device_values.storage,
                .vectors = call.vectors});
  bench.require_success(device_values);
  const std::vector<double> values = read_values(bench, device_values);
  if (!std::ranges::is_sorted(values)) {
    throw Unusual{Redo::inaccurate_result};
  }
  const double norm = norm_of(values);
  require_moderate(norm, call.scalar);
  const double drift = std::reduce(values.begin(), values.end()) -
                       std::reduce(diagonal.begin(), diagonal.end()).real();
  require_plausible(std::abs(drift) / norm / static_cast<double>(call.n), call.scalar, call.n);
  if (has_vectors) {
    require_plausible(error_of(bench, {a, values, a, Transpose::adjoint}, probes, image),
                      call.scalar, call.n);
  }
  return values;
}

Range selected(const std::vector<double>& values, const Call& call) {
  const Spectrum& spectrum = call.eigen.spectrum;
  if (spectrum.kind != Spectrum::Kind::interval) {
    return spectrum.kind == Spectrum::Kind::all ? Range{0, call.n}
                                                : Range{spectrum.first, spectrum.end};
  }
  const double doubt = rounding_error(call.scalar, call.n) * norm_of(values);
  const auto count_up_to = [&](double bound) -> Index {
    const auto first_above = std::ranges::upper_bound(values, bound - doubt);
    if (first_above != values.end() && *first_above <= bound + doubt) {
      throw Unusual{Redo::near_threshold};
    }
    return first_above - values.begin();
  };
  return {count_up_to(spectrum.above), count_up_to(spectrum.up_to)};
}

}  // namespace

// cuSOLVER finds a part of the spectrum no faster than all of it, so a part is cut from the whole.
void compute_eigenvalues(Workbench& bench, const Call& call) {
  const Accesses access = accesses(call);
  // For an interval the caller need only have room for as many vectors as there turn out to be.
  const Index certain = call.eigen.spectrum.kind == Spectrum::Kind::interval ? 0 : access.c.cols;
  const auto outlet = bench.outlet(call.c, call.n, certain, call.c.data == call.a.data);
  const DeviceMatrix a = load_triangle(bench, call, call.a).matrix;
  std::optional<Metric> metric;
  if (access.b.used()) {
    metric.emplace(bench, call).factorize();
    metric->make_standard(a);
  }
  if (access.b.written) {
    bench.deliver(metric->factor(), bench.outlet(call.b, call.n, call.n, true), access.b.part);
  }
  const DeviceMatrix values = bench.reals(call.n);
  const Numbers diagonal = bench.read(a.diagonal());
  const std::vector<double> spectrum = diagonalize(bench, call, a, diagonal, values);
  const Range range = selected(spectrum, call);
  if (host_keeps_more_digits(call, diagonal, std::span(spectrum).subspan(range.begin, range.size()),
                             norm_of(spectrum))) {
    throw Unusual{Redo::graded};
  }
  if (access.c.used()) {
    const DeviceMatrix vectors = a.block({0, call.n}, range);
    if (metric && !range.empty()) {
      metric->restore(vectors);
    }
    bench.deliver(vectors, outlet);
  }
  bench.deliver_vector(values.block(range, {0, 1}), call.values);
  bench.deliver_count(range.size(), call.count);
}

}  // namespace breakeven::offload
