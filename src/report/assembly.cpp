#include "report/assembly.hpp"

#include "report/circumstances.hpp"
#include "system/guards.hpp"

namespace breakeven::report {
namespace {

DeviceProfile unmeasured_entry(offload::ActiveDevice& device) {
  const device::Identity& identity = device.device().identity();
  return {.name = identity.name,
          .driver = identity.driver,
          .memory_bytes = identity.memory_bytes,
          .simulated = identity.simulated};
}

}  // namespace

Report report_on(engine::Router& router, std::optional<Mode> requested) {
  const system::Uncancellable uncancellable;
  engine::Engine& engine = router.engine();
  const engine::Snapshot& now = router.snapshot();
  fleet::Fleet& fleet = engine.fleet;
  Report report{engine.options,
                now.host_model().host(),
                std::nullopt,
                fleet.unused(),
                engine.measurements.store().file(),
                engine.measurements.problem()};
  for (const std::size_t number : fleet.in_play()) {
    std::optional<DeviceProfile> entry = now.model_of(number).device();
    if (const auto started = fleet[number].started(); started && !entry) {
      entry = unmeasured_entry(*started);
    }
    if (report.device && entry) {
      report.other_devices.push_back(*entry);
    } else if (entry) {
      report.device = entry;
    }
  }
  report.server = fleet.server_status();
  report.options.mode = requested.value_or(router.mode());
  if (report.options.mode == Mode::cpu) {
    report.unused = {{report.device ? report.device->name : "", "BREAKEVEN_MODE is cpu"}};
    report.device.reset();
    report.other_devices.clear();
  } else if (fleet.state() == DeviceState::absent) {
    report.device.reset();
  } else if (now.saved_failure) {
    report.unused.push_back(*now.saved_failure);
  } else if (!report.device) {
    report.unused.push_back({"", "none has been measured yet; run `breakeven calibrate`"});
  }
  const system::QuietFloatingPoint quiet;
  report.advice = advise(report, circumstances_of(engine.fleet));
  return report;
}

}  // namespace breakeven::report
