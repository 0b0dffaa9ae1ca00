#include "policy/model.hpp"

#include "basics/hash.hpp"
#include "basics/made_once.hpp"
#include "policy/emulation.hpp"
#include "routines/batch.hpp"
#include "routines/turning.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace breakeven {
namespace {

/// The relative uncertainty of a presumed time, on each side.
constexpr double presumed_spread = 0.06;

/// What any call spends on the device besides its transfers and kernels.
constexpr double presumed_call_seconds = 70e-6;

Curve curve_of(const Curves& curves, std::string_view name) {
  const auto found = curves.find(name);
  return found == curves.end() ? Curve{} : found->second;
}

TimeModel time_model(const Curves& curves, Family family, std::optional<double> growth) {
  const Curve gemm = curve_of(curves, Family{Routine::gemm, family.scalar}.name());
  return {curve_of(curves, family.name()), rate(fastest(gemm)), growth};
}

/// Level 2 is bound by memory at every size, and a batch costs in proportion to its items.
double compute_seconds(const TimeModel& model, const Call& call) {
  if (pipeline_of(call) == Pipeline::direct) {
    return seconds_at(model.curve(), flops(call));
  }
  if (!is_batch(call.routine)) {
    return model.seconds(flops(call));
  }
  const double item_volume = flops(item_of(call, 0)) / (is_complex(call.scalar) ? 8 : 2);
  const Index order =
      has(call, Trait::factors_items) ? call.n : std::llround(std::cbrt(item_volume));
  const double measured = flops(square_call(family_of(call), order));
  return model.seconds(measured) * flops(call) / measured;
}

/// More right-hand sides do not lengthen a chain of kernels.
double chain_seconds(const TimeModel& model, const Call& call) {
  const double chained = flops(square_call(family_of(call), call.n));
  return model.seconds(chained) + (flops(call) - chained) / model.peak_flops_per_second();
}

double two_thirds_power(double value) {
  const double root = std::cbrt(value);
  return root * root;
}

double seconds_to_stream(double bytes, double bytes_per_second) {
  return bytes_per_second > 0 ? bytes / bytes_per_second : 0;
}

bool is_measured(const LinkProfile& link) {
  return !link.upload.staged.empty() && !link.download.staged.empty() &&
         !link.upload.pinned.empty() && !link.download.pinned.empty();
}

/// `extra_bytes` are those that a square call of as many flops would not touch.
double presumed_host_seconds(const Call& call, double extra_bytes, double gemm_flops_per_second) {
  constexpr double core_bytes_per_second = 10e9;
  constexpr double memory_bytes_per_second = 30e9;
  // Past this size more of a routine's threads take part in each pass.
  constexpr double one_core_bytes = 2e6;
  const Cost& cost = cost_of(family_of(call));
  const double square_bytes = operand_bytes(call) - extra_bytes;
  const double sharing =
      is_batch(call.routine) ? 1 : std::pow(std::max(square_bytes / one_core_bytes, 1.0), 0.2);
  return flops(call) / (cost.host_share * gemm_flops_per_second) +
         cost.host_passes * square_bytes / (sharing * core_bytes_per_second) +
         (pipeline_of(call) == Pipeline::direct ? square_bytes : extra_bytes) /
             memory_bytes_per_second;
}

/// From 0 if the directions are independent to 1 if they take turns.
double contention(const Curve& up, const Curve& down, const Curve& duplex) {
  if (duplex.empty()) {
    return 1;
  }
  const Sample& both = duplex.back();
  const double first = seconds_at(up, both.work);
  const double second = seconds_at(down, both.work);
  return std::clamp((both.seconds - std::max(first, second)) / std::min(first, second), 0.0, 1.0);
}

/// The shares of the upload and the download that go straight from and to pinned memory. Routines
/// that overwrite b inspect their input, so they stage everything.
std::pair<double, double> unstaged_shares(const Call& call) {
  const Accesses access = accesses(call);
  if (spec_of(call).is_lapack() || access.b.written || has(call, Trait::factors_items)) {
    return {0, 0};
  }
  double read = 0;
  double direct = 0;
  bool is_direct = false;
  for (const Slot slot : matrices) {
    is_direct = call[slot].pinned && access[slot].part == Part::full;
    read += access[slot].read ? access[slot].elements() : 0;
    direct += access[slot].read && is_direct ? access[slot].elements() : 0;
  }
  return {direct / read, is_direct && !access.c.read ? 1 : 0};
}

}  // namespace

double operand_bytes(const Call& call) {
  double elements = 0;
  for (const Access& operand : accesses(call).of_matrices()) {
    elements += operand.elements();
  }
  return elements * static_cast<double>(element_bytes(call.scalar));
}

Model::Model(HostProfile host, std::optional<DeviceProfile> device, const Limits& limits,
             const std::vector<Family>& families)
    : host_(std::move(host)),
      device_(std::move(device)),
      knows_link_(device_ && is_measured(device_->link)),
      limits_(limits),
      entries_(family_count) {
  const Hash of_host = Hash()
                           .add(host_.identity.blas)
                           .add(static_cast<std::uint64_t>(host_.identity.blas_threads))
                           .add(std::uint64_t{knows_link_});
  for (std::size_t type = 0; device_ && type < products_.size(); ++type) {
    const Family gemm{Routine::gemm, scalar_types.at(type)};
    products_.at(static_cast<std::size_t>(gemm.scalar)) = {
        best_rate(device_->kernels, gemm.name()),
        curve_of(device_->kernels, curve_name(gemm, Method::emulated))};
  }
  for (const Family family : families) {
    Entry& entry = entries_[family.index()];
    const Call square = square_call(family, 1024);
    entry.square_bytes = operand_bytes(square) / two_thirds_power(flops(square));
    entry.blas = host_model(host_.blas, family);
    entry.eigen = host_model(host_.eigen, family);
    entry.eigen_competes = rate(fastest(entry.eigen.square.curve())) >
                           eigen_clear_lead * rate(fastest(entry.blas.square.curve()));
    if (knows_link_) {
      entry.kernel = time_model(device_->kernels, family, cost_of(family).device_growth);
      if (entry.kernel.known()) {
        anchor(family, device_->calls);
      }
    }
    Hash hash = of_host;
    for (const Curve* curve :
         {&entry.blas.square.curve(), &entry.eigen.square.curve(), &std::as_const(entry.calls)}) {
      hash.add(curve->empty() ? 0.0 : curve->back().seconds);
    }
    entry.fingerprint = hash.value();
  }
}

Model::HostModel Model::host_model(const Curves& curves, Family family) const {
  HostModel model{time_model(curves, family, cost_of(family).host_growth), {}};
  if (model.square.known()) {
    model.shapes = {curves, family, [&](const Call& call) { return host_seconds(model, call); }};
  }
  return model;
}

void Model::anchor(Family family, const Curves& calls) {
  Entry& entry = entries_[family.index()];
  const Limits unlimited{.threads = limits_.threads};
  for (const Sample& sample : curve_of(calls, family.name())) {
    const Call call = call_with_flops(family, {}, sample.work);
    const double modelled = pipeline_cost(call, tile(call, unlimited), {}).seconds;
    if (entry.calls.empty() || modelled > entry.calls.back().work) {
      entry.calls.push_back({modelled, sample.seconds, sample.spread});
    }
  }
  if (entry.calls.empty()) {
    return;
  }
  entry.call_shapes = {calls, family, [&](const Call& call) { return unhindered_seconds(call); }};
  const auto& methods = describe(family.routine).methods;
  for (std::size_t place = 1; place < methods.size(); ++place) {
    for (const Sample& sample : curve_of(calls, curve_name(family, methods[place]))) {
      const Call call = call_with_flops(family, rival_of(methods[place])->shape, sample.work);
      entry.slowdowns.at(place).push_back({sample.work, sample.seconds / unhindered_seconds(call)});
    }
  }
}

double Model::unhindered_seconds(const Call& call, const Gauge& gauge) const {
  return first_method_cost(call, tile(call, {.threads = limits_.threads}), gauge).seconds;
}

bool Model::knows_host(Family family) const {
  const Entry& entry = entries_[family.index()];
  return entry.blas.square.known() || entry.eigen.square.known();
}

bool Model::knows_device(Family family) const { return !entries_[family.index()].calls.empty(); }

bool Model::gains_by_emulation(Family family, const Gauge& gauge) const {
  const Products& gemm = products(family.scalar);
  return knows_device(family) ? rate(fastest(gemm.emulated)) > gemm.native_flops_per_second
                              : gauge.emulated_flops_per_second > gauge.rate(family.scalar);
}

bool Model::knows_emulation(const Call& call, const Gauge& gauge) const {
  const Products& gemm = products(call.scalar);
  return method_of(call) == Method::emulated &&
         (knows_device(family_of(call)) ? !gemm.emulated.empty() && gemm.native_flops_per_second > 0
                                        : gauge.emulated_flops_per_second > 0);
}

// A call that is not square touches more memory than the square one with the same flops.
double Model::extra_bytes(const Call& call) const {
  if (pipeline_of(call) == Pipeline::direct || is_batch(call.routine)) {
    return 0;
  }
  const double square = entries_[family_of(call).index()].square_bytes;
  return std::max(operand_bytes(call) - square * two_thirds_power(flops(call)), 0.0);
}

double Model::host_seconds(const HostModel& model, const Call& call) const {
  return model.shapes.factor(call) *
         (compute_seconds(model.square, call) +
          seconds_to_stream(extra_bytes(call), host_.stream_bytes_per_second));
}

double Model::copy_seconds(double bytes) const {
  // It reads one place and writes another, whose fresh pages the system has just cleared.
  constexpr double passes = 3;
  return seconds_to_stream(passes * bytes, host_.stream_bytes_per_second);
}

HostCost Model::host_cost(const Call& call, const HostRate& gemm) const {
  constexpr double one_cores_bytes_per_second = 6e9;
  HostCost cost = routine_cost(call, gemm);
  cost.seconds += call.detour_bytes / one_cores_bytes_per_second;
  return cost;
}

HostCost Model::routine_cost(const Call& call, const HostRate& gemm) const {
  if (!knows_host(family_of(call))) {
    return {presumed_host_seconds(call, extra_bytes(call), gemm.flops_per_second), presumed_spread,
            // Only Eigen can give each thread items of its own.
            is_batch(call.routine) ? Provider::eigen : gemm.provider};
  }
  const Entry& entry = entries_[family_of(call).index()];
  const auto cost_on = [&](const HostModel& model, Provider provider) {
    return HostCost{host_seconds(model, call) + copy_seconds(host_copy_bytes(call)),
                    spread_at(model.square.curve(), flops(call)), provider};
  };
  if (!entry.blas.square.known()) {
    return cost_on(entry.eigen, Provider::eigen);
  }
  const HostCost blas = cost_on(entry.blas, Provider::blas);
  if (!entry.eigen_competes) {
    return blas;
  }
  constexpr double margin = 0.25;
  const HostCost eigen = cost_on(entry.eigen, Provider::eigen);
  return eigen.seconds * (1 + margin + eigen.spread + blas.spread) < blas.seconds ? eigen : blas;
}

Tiling Model::tiling(const Call& call) const {
  const Tiling whole = tile(call, limits_);
  if (!whole.fits && can_copy_for_device(call)) {
    Tiling after_copies = tiling(as_plain(call));
    after_copies.host_copy_bytes = host_copy_bytes(call);
    return after_copies;
  }
  return whole.fits || !can_block(call, limits_) ? whole : blocked(call, limits_);
}

double Model::transfer_seconds(Bandwidth LinkProfile::*way, double bytes, double pinned_share,
                               const Gauge& gauge) const {
  if (!knows_link_) {
    // Pinned memory crosses twice as fast, and no thread has to be woken to stage it.
    constexpr double staging_delay_seconds = 20e-6;
    const double staged = bytes / gauge.link_bytes_per_second;
    return std::lerp(staged + (bytes > 0 ? staging_delay_seconds : 0), staged / 2, pinned_share);
  }
  const Bandwidth& link = device_->link.*way;
  return std::lerp(seconds_at(link.staged, bytes), seconds_at(link.pinned, bytes), pinned_share);
}

double Model::kernel_seconds(const Call& call, const Tiling& tiling, const Gauge& gauge) const {
  const TimeModel& measured = entries_[family_of(call).index()].kernel;
  const Cost& cost = cost_of(family_of(call));
  const Products& gemm = products(call.scalar);
  const auto saving = [&](double native_flops_per_second, const EmulatedRate& emulated) {
    return knows_emulation(call, gauge)
               ? emulation_saving(call, tiling, native_flops_per_second, emulated)
               : 0;
  };
  if (!measured.known()) {
    constexpr double memory_bytes_per_second = 1e12;
    // An H200's emulated rate at four times the gauged order is 2.4 times that at it.
    const double saved = saving(gauge.rate(call.scalar), [&](double order) {
      return gauge.emulated_flops_per_second * std::min(order / emulated_gauge_order, 1.5);
    });
    const Access a = accesses(call).a;
    return (flops(call) / gauge.rate(call.scalar) - saved) / cost.device_share +
           cost.column_seconds * static_cast<double>(std::min(a.rows, a.cols)) +
           operand_bytes(call) / memory_bytes_per_second;
  }
  return (cost.device_growth ? chain_seconds(measured, call) : compute_seconds(measured, call)) +
         seconds_to_stream(extra_bytes(call), device_->stream_bytes_per_second) -
         saving(gemm.native_flops_per_second, [&](double order) {
           const double work =
               flops(square_call({Routine::gemm, call.scalar}, std::llround(order)));
           return work / seconds_at(gemm.emulated, work);
         });
}

DeviceCost Model::pipeline_cost(const Call& call, const Tiling& tiling, const Gauge& gauge) const {
  const auto [pinned_up, pinned_down] = unstaged_shares(call);
  const double up = transfer_seconds(&LinkProfile::upload, tiling.upload_bytes, pinned_up, gauge);
  const double down =
      transfer_seconds(&LinkProfile::download, tiling.download_bytes, pinned_down, gauge);
  const double kernel = kernel_seconds(call, tiling, gauge);
  const auto contended = [&](Curve Bandwidth::*kind, Curve LinkProfile::*duplex) {
    return knows_link_ ? contention(device_->link.upload.*kind, device_->link.download.*kind,
                                    device_->link.*duplex)
                       : 0.5;
  };
  const double shared =
      std::lerp(contended(&Bandwidth::staged, &LinkProfile::staged_duplex),
                contended(&Bandwidth::pinned, &LinkProfile::pinned_duplex), pinned_down);

  const double kernel_bound = tiling.lead_in * up + kernel + tiling.lead_out * down;
  const double link_bound = std::max(up, down) +
                            std::lerp(shared, 1.0, tiling.lead_out) * std::min(up, down) +
                            kernel / static_cast<double>(tiling.steps);
  const bool is_solver = spec_of(call).is_lapack();
  // A solver overlaps at most its upload with its kernels, and downloads last.
  const double seconds = is_solver ? std::max(kernel_bound, up + kernel / 2 + down)
                                   : std::max(kernel_bound, link_bound);
  return {seconds, 0, up, kernel, down};
}

double Model::slowdown_of(const Call& call, const Call& square, const Rival& rival) const {
  const Curve& measured = entries_[family_of(call).index()].slowdowns.at(place_of_method(call));
  if (measured.empty()) {
    return rival.presumed_slowdown;
  }
  if (flops(square) <= measured.back().work) {
    return seconds_at(measured, flops(square));
  }
  // One sample's lead may be noise.
  const bool has_lasting_lead = rival.keeps_lead && measured.size() > 1;
  return std::max(
      has_lasting_lead ? measured[measured.size() - 2].seconds : rival.presumed_slowdown,
      measured.back().seconds);
}

// A routine's methods differ in what they do to one square matrix, and share the rest.
DeviceCost Model::device_cost(const Call& call, const Tiling& tiling, const Gauge& gauge,
                              const HostRate& gemm) const {
  DeviceCost cost = first_method_cost(call, tiling, gauge);
  cost.seconds += copy_seconds(tiling.host_copy_bytes);
  // To find the pivots, the host factors a triangle of the shorter size. The measured calls are
  // not wide, and include that.
  if (method_of(call) == Method::two_pass_qr &&
      (call.m < call.n || !knows_device(family_of(call)))) {
    Call triangle = call;
    triangle.m = std::min(call.m, call.n);
    cost.seconds += host_cost(triangle, gemm).seconds;
  }
  if (const std::optional<Rival> rival = rival_of(method_of(call));
      rival && !knows_emulation(call, gauge)) {
    const Access a = accesses(call).a;
    const Call square = shaped_call(family_of(call), rival->shape, std::min(a.rows, a.cols));
    const double extra_seconds = (slowdown_of(call, square, *rival) - 1) *
                                 std::min(unhindered_seconds(square, gauge), cost.seconds);
    cost.seconds += extra_seconds;
    cost.kernel_seconds = std::max(cost.kernel_seconds + extra_seconds, 0.0);
  }
  return cost;
}

DeviceCost Model::first_method_cost(const Call& call, const Tiling& tiling,
                                    const Gauge& gauge) const {
  const Entry& entry = entries_[family_of(call).index()];
  const Curve& calls = entry.calls;
  DeviceCost cost = pipeline_cost(call, tiling, gauge);
  if (calls.empty()) {
    cost.seconds += presumed_call_seconds;
    cost.spread = presumed_spread;
    return cost;
  }
  const double modelled = cost.seconds;
  const Sample& last = calls.back();
  cost.spread = spread_at(calls, modelled);
  // What the model misses is mostly fixed cost, so its share fades past the measured sizes.
  cost.seconds = modelled <= last.work ? seconds_at(calls, modelled)
                                       : modelled * std::pow(last.seconds / last.work,
                                                             std::sqrt(last.work / modelled));
  // The measured shapes are mostly their transfers, which says nothing of a call that has few.
  cost.seconds *= tiling.direct && call.has_twin() ? 1 : entry.call_shapes.factor(call);
  return cost;
}

double Model::device_floor_seconds(Family family) const {
  // A chain of kernels takes about as long for a few columns as for this many.
  constexpr double least_columns = 32;
  return knows_device(family)
             ? std::ranges::min(entries_[family.index()].calls, {}, &Sample::seconds).seconds
             : presumed_call_seconds + least_columns * cost_of(family).column_seconds;
}

double Model::bypass_threshold(Family family) const {
  const double limit_seconds = device_floor_seconds(family) / (knows_host(family) ? 2 : 1);
  double work = 0;
  for (Index n = 1; n < Index{1} << 20; n += 1 + n / 8) {
    const Call call = square_call(family, n);
    if (host_cost(call).seconds > limit_seconds) {
      break;
    }
    work = flops(call);
  }
  return work;
}

const Model& Model::unmeasured() {
  return made_once([] { return Model({}, {}, {}); });
}

}  // namespace breakeven
