#include "report/assembly.hpp"

#include "report/circumstances.hpp"
#include "system/guards.hpp"
#include "system/watch.hpp"

namespace breakeven::report {
namespace {

DeviceProfile unmeasured_entry(offload::ActiveDevice& device) {
  const device::Identity& identity = device.device().identity();
  return {.name = identity.name,
          .driver = identity.driver,
          .memory_bytes = identity.memory_bytes,
          .simulated = identity.simulated};
}

std::string keeping_status(const Options& options) {
  if (!options.keep || options.reproducible) {
    return options.keep ? "off, since BREAKEVEN_REPRODUCIBLE is set"
                        : "off, since BREAKEVEN_KEEP is 0";
  }
  const std::string problem = system::why_watching_fails();
  return problem.empty() ? "on: the kernel can watch for changes"
                         : "only where the program promises, since " + problem;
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
  report.keeping = keeping_status(engine.options);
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
