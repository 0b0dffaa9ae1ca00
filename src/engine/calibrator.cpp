#include "engine/calibrator.hpp"

#include "basics/variables.hpp"
#include "calibration/entries.hpp"
#include "calibration/probes.hpp"
#include "engine/device_verdicts.hpp"
#include "fleet/exit_gate.hpp"
#include "system/guards.hpp"

#include <algorithm>
#include <set>

namespace breakeven::engine {
namespace {

/// Every model leans on gemm's rate in its own type.
std::vector<Family> with_gemms(const std::vector<Family>& families) {
  std::vector<Family> all;
  for (const Family family : families) {
    for (const Family needed : {Family{Routine::gemm, family.scalar}, family}) {
      if (std::ranges::find(all, needed) == all.end()) {
        all.push_back(needed);
      }
    }
  }
  return all;
}

void update(Curves& curves, Curves newer) {
  newer.merge(curves);
  curves = std::move(newer);
}

class Calibrator {
 public:
  Calibrator(Engine& engine, const HostSide& host, const CalibrationRequest& request)
      : engine_(engine),
        host_(host),
        request_(request),
        families_(with_gemms(request.families)),
        effort_(request.thorough ? calibration::thorough : calibration::quick),
        steps_((request.uses_device ? 2 + families_.size() : 0) +
               families_.size() * (host.eigen ? 2 : 1)) {}

  // The BLAS goes last, because its threads spin for a while after its last call.
  void run(const HostIdentity& identity) {
    const Profile known = engine_.measurements.profile();
    HostProfile entry = calibration::find_host(known, identity);
    Profile measured;
    if (host_.eigen) {
      measure_host(host_.only(Provider::eigen), entry.eigen, Provider::eigen);
    }
    if (request_.uses_device) {
      measure_device(known, measured);
    }
    // With one provider and no device there is nothing to choose between.
    if (host_.eigen || request_.again || engine_.fleet.state() == DeviceState::ready) {
      // Another thread of the program may change the BLAS's count at any time.
      const auto is_count_kept = [&] { return host_.blas->threads() == identity.blas_threads; };
      const bool was_count_kept = is_count_kept();
      measure_blas(entry);
      if (was_count_kept && is_count_kept()) {
        measured.hosts.push_back(std::move(entry));
      }
    }
    engine_.measurements.add(measured);
  }

 private:
  void begin(std::string step) {
    step_ = std::move(step);
    if (request_.progress) {
      request_.progress(step_, static_cast<double>(done_++) / static_cast<double>(steps_));
    }
  }

  [[nodiscard]] calibration::Effort effort_for(Family family) const {
    calibration::Effort effort = effort_;
    // A decomposition is so slow at small sizes that one box would end below those at which the
    // device starts to win.
    effort.box_seconds *= describe(family.routine).pipeline == Pipeline::decomposition ? 2 : 1;
    return effort;
  }

  [[nodiscard]] bool wants(const Curves& curves, Family family) const {
    return !curves.contains(family.name()) ||
           (request_.again && std::ranges::count(request_.families, family) > 0);
  }

  void measure_device(const Profile& known, Profile& measured) {
    begin("starting the GPU");
    const fleet::ExitPass pass;
    fleet::Fleet& fleet = engine_.fleet;
    fleet::DeviceSlot& leader = fleet.leader();
    if (!pass || !leader.start()) {
      done_ += 1 + families_.size();
      if (leader.found_nothing()) {
        measured.devices.push_back(absence_entry(engine_, leader));
      }
      return;
    }
    // Cards of one model share an entry.
    std::set<std::string> names;
    for (const std::size_t number : fleet.in_play()) {
      const auto device = fleet[number].start();
      const std::string name = device ? device->device().identity().name : "";
      if (device && names.insert(name).second) {
        steps_ += names.size() > 1 ? 1 + families_.size() : 0;
        measure_one_device(fleet[number], known, measured);
      }
      const auto entry = std::ranges::find(measured.devices, name, &DeviceProfile::name);
      if (entry != measured.devices.end()) {
        entry->selections.push_back(fleet[number].selection());
      }
    }
  }

  void measure_one_device(const fleet::DeviceSlot& slot, const Profile& known, Profile& measured) {
    const auto device = slot.started();
    DeviceProfile& entry = measured.devices.emplace_back(working_entry(engine_, known, slot));
    try {
      probe(*device, slot.start_up_seconds(), entry);
    } catch (const OutOfMemory&) {
      // A card that is full today says nothing about tomorrow, so no verdict is saved.
      measured.devices.resize(measured.devices.size() - (entry.link.upload.staged.empty() ? 1 : 0));
    } catch (const DeviceError& error) {
      entry.failure = step_ + " failed: " + error.what();
      device->retire(entry.failure);
    }
    device->runtime().pool(MemorySpace::device).trim();
  }

  void probe(offload::ActiveDevice& device, double start_up_seconds, DeviceProfile& entry) {
    Limits limits = engine_.limits(entry.memory_bytes);
    limits.tile = 0;
    limits.chunk = 0;
    const host::Executor reference = host_.preferring(Provider::blas);
    begin("measuring the link");
    if (request_.again || entry.link.upload.staged.empty()) {
      entry.start_up_seconds = start_up_seconds;
      entry.link = calibration::probe_link(device, effort_, limits);
      entry.stream_bytes_per_second = calibration::probe_device_stream(device, reference, limits);
    }
    limits = tuned(limits, entry.link);
    for (const Family family : families_) {
      begin("measuring " + family.name() + " on the GPU");
      const bool is_wanted = wants(entry.calls, family);
      if (is_wanted) {
        auto curves =
            reference.supports(square_call(family, 1)) &&
                    offload::has_kernels(device, family.call())
                ? calibration::probe_device(device, reference, family, effort_for(family), limits)
                : calibration::DeviceCurves{.kernels = {}, .calls = {{family.name(), {}}}};
        entry.kernels[family.name()] = std::move(curves.kernels);
        update(entry.calls, std::move(curves.calls));
      }
      const std::string emulated = curve_name(family, Method::emulated);
      if (pipeline_of(family.call()) == Pipeline::product &&
          (is_wanted || !entry.kernels.contains(emulated))) {
        if (auto curve = calibration::probe_emulation(device, reference, family, effort_, limits)) {
          entry.kernels[emulated] = std::move(*curve);
        }
      }
    }
  }

  // Eigen seldom serves, so its shapes are not worth their time.
  void measure_host(const host::Executor& executor, Curves& curves, Provider provider) {
    const bool is_blas = provider == Provider::blas;
    for (const Family family : families_) {
      begin("measuring " + family.name() + (is_blas ? " with the BLAS" : " with Eigen"));
      if (!wants(curves, family)) {
        continue;
      }
      const Curve& squares = curves[family.name()] = calibration::probe_host(
          executor, host_.preferring(Provider::blas), family, effort_for(family));
      if (is_blas && !squares.empty()) {
        update(curves, calibration::probe_host_shapes(executor, family, effort_for(family)));
      }
    }
  }

  void measure_blas(HostProfile& entry) {
    measure_host(host_.only(Provider::blas), entry.blas, Provider::blas);
    const host::Executor reference = host_.preferring(Provider::blas);
    if ((request_.again || entry.stream_bytes_per_second == 0) && reference.supports({})) {
      entry.stream_bytes_per_second = calibration::probe_host_stream(reference);
    }
  }

  Engine& engine_;
  const HostSide& host_;
  const CalibrationRequest& request_;
  std::vector<Family> families_;
  calibration::Effort effort_;
  std::size_t steps_;
  std::size_t done_ = 0;
  std::string step_;
};

/// Whether the profile has all that a request asks for.
bool is_complete(Engine& engine, const HostSide& host, const HostIdentity& identity,
                 const CalibrationRequest& request) {
  const Profile known = engine.measurements.profile();
  const auto has_all = [&](const Curves& curves) {
    return std::ranges::all_of(request.families,
                               [&](Family family) { return curves.contains(family.name()); });
  };
  const auto lacks_nothing = [&](std::size_t number) {
    const fleet::DeviceSlot& slot = engine.fleet[number];
    const auto device =
        engine.knows_card(known, slot) ? engine.device_entry(known, slot) : std::nullopt;
    return slot.state() == DeviceState::absent ||
           (device && ((!device->failure.empty() && !slot.started()) || has_all(device->calls)));
  };
  const HostProfile entry = calibration::find_host(known, identity);
  return has_all(entry.blas) && (!host.eigen || has_all(entry.eigen)) &&
         (!request.uses_device || std::ranges::all_of(engine.fleet.in_play(), lacks_nothing));
}

}  // namespace

CalibrationRequest request_for(const CalibrationOptions& options) {
  return {{}, options.thorough, !options.only_missing, options.progress};
}

std::vector<Family> basic_families() {
  return {{Routine::gemm, ScalarType::d},
          {Routine::gemm, ScalarType::s},
          {Routine::solve_lu, ScalarType::d},
          {Routine::solve_cholesky, ScalarType::d}};
}

void calibrate(Engine& engine, const HostSide& host, const HostIdentity& identity,
               CalibrationRequest request) {
  // A job cannot go on without the rank that is measuring, so the others lose nothing by waiting.
  const double wait_seconds = !engine.rank ? 3 : request.thorough ? 1800 : 120;
  const system::Uncancellable uncancellable;
  const system::QuietFloatingPoint quiet;
  if (!request.again && is_complete(engine, host, identity, request)) {
    return;
  }
  const std::lock_guard lock(engine.calibrating);
  if (std::exchange(engine.is_calibrating, true)) {
    return;
  }
  const std::unique_ptr<bool, void (*)(bool*)> mark(&engine.is_calibrating,
                                                    [](bool* flag) { *flag = false; });
  const cache::Measurements::Turn turn = engine.measurements.take_turn(wait_seconds);
  // Whoever held the lock may have measured it all, and a job's ranks all ask for the same.
  request.again = request.again && !(engine.rank && turn.has_news);
  if (request.again || (turn.lock.held() && !is_complete(engine, host, identity, request))) {
    const calibration::Stopwatch clock;
    Calibrator(engine, host, request).run(identity);
    engine.summary.note_cost(calibration_cost, clock.seconds());
  }
}

}  // namespace breakeven::engine
