#include "engine/device_verdicts.hpp"

#include "calibration/entries.hpp"
#include "calibration/probes.hpp"
#include "device/loader.hpp"

namespace breakeven::engine {

DeviceProfile working_entry(const Engine& engine, const Profile& known,
                            const fleet::DeviceSlot& slot) {
  const device::Identity& identity = slot.started()->device().identity();
  DeviceProfile entry = calibration::find_device(known, engine.device_signature, identity.name)
                            .value_or(DeviceProfile{.signature = engine.device_signature,
                                                    .name = identity.name,
                                                    .start_up_seconds = slot.start_up_seconds()});
  entry.driver = identity.driver;
  entry.connection = device::connection_of(identity.pci_address);
  entry.memory_bytes = identity.memory_bytes;
  entry.simulated = identity.simulated;
  entry.failure.clear();
  entry.selections.clear();  // Saving adds those that it had.
  return entry;
}

DeviceProfile absence_entry(const Engine& engine, const fleet::DeviceSlot& slot) {
  return {.signature = engine.device_signature,
          .failure = slot.unused().front().reason,
          .selections = {slot.selection()}};
}

void note_start(Engine& engine, const fleet::DeviceSlot& slot) {
  const Profile known = engine.measurements.profile();
  const auto saved =
      calibration::find_selected_device(known, engine.device_signature, slot.selection());
  const bool had_failed = saved && !saved->failure.empty();
  // The program may have hidden the devices from itself since the selection was read.
  if (slot.found_nothing() && !had_failed &&
      (slot.client() != nullptr ||
       slot.selection() == fleet::selection_of(engine.options, engine.rank))) {
    engine.measurements.add({.devices = {absence_entry(engine, slot)}});
  }
  if (slot.state() != DeviceState::ready) {
    return;
  }
  DeviceProfile entry = working_entry(engine, known, slot);
  engine.history.change_gauge([&](Gauge& gauge) {
    // A start that was held up, by a cold disk or a busy machine, counts for less.
    const double longest = 1.25 * gauge.start_up_seconds;
    gauge.start_up_seconds = std::min(slot.start_up_seconds(), longest);
    gauge.memory_bytes = entry.memory_bytes;
    if (slot.client() != nullptr) {
      Gauge servers = slot.client()->gauge();
      servers.link_bytes_per_second =
          std::min(servers.link_bytes_per_second, calibration::staging_ceiling(engine.threads));
      gauge.improve(servers);
    }
  });
  if (had_failed) {
    entry.selections = {slot.selection()};
    entry.kernels = entry.calls = {};  // So each routine's result is checked again.
    engine.measurements.add({.devices = {entry}});
  }
}

void retire_and_note(Engine& engine, const fleet::DeviceSlot& slot, const std::string& failure) {
  DeviceProfile entry = working_entry(engine, engine.measurements.profile(), slot);
  entry.failure = failure;
  entry.selections = {slot.selection()};
  slot.started()->retire(failure);
  engine.measurements.add({.devices = {entry}});
}

}  // namespace breakeven::engine
