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
  Report report{engine.options,
                now.model.host(),
                now.model.device(),
                engine.fleet.unused(),
                engine.measurements.store().file(),
                engine.measurements.problem()};
  const auto started = engine.device.started();
  report.options.mode = requested.value_or(engine.options.mode);
  if (report.options.mode == Mode::cpu) {
    report.unused = {{report.device ? report.device->name : "", "BREAKEVEN_MODE is cpu"}};
    report.device.reset();
  } else if (engine.device.state() == DeviceState::absent) {
    report.device.reset();
  } else if (now.saved_failure) {
    report.unused.push_back(*now.saved_failure);
  } else if (!report.device && started) {
    report.device = unmeasured_entry(*started);
  } else if (!report.device) {
    report.unused.push_back({"", "none has been measured yet; run `breakeven calibrate`"});
  }
  for (std::size_t number = 1; number < engine.fleet.size(); ++number) {
    if (engine.fleet[number].state() == DeviceState::ready && report.options.mode != Mode::cpu) {
      const DeviceProfile entry =
          now.model_of(number).device().value_or(unmeasured_entry(*engine.fleet[number].started()));
      if (report.device) {
        report.other_devices.push_back(entry);
      } else {
        report.device = entry;
      }
    }
  }
  const system::QuietFloatingPoint quiet;
  report.advice = advise(report, circumstances_of(engine.fleet));
  return report;
}

}  // namespace breakeven::report
