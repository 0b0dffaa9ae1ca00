#include "engine/engine.hpp"

#include "basics/formatted.hpp"
#include "basics/hash.hpp"
#include "cache/history_files.hpp"
#include "calibration/entries.hpp"
#include "device/loader.hpp"
#include "system/guards.hpp"

#include <algorithm>
#include <cmath>

namespace breakeven::engine {
namespace {

Options checked(Options options) {
  if (options.threads < 0 || options.tile < 0) {
    throw InvalidArgument(
        formatted("options: threads is {} and tile is {}; neither may be negative", options.threads,
                  options.tile));
  }
  for (const double share : {options.device_memory.share, options.pinned_memory.share}) {
    if (!(share >= 0 && share <= 1)) {
      throw InvalidArgument(formatted("options: a memory share is {}, not from 0 to 1", share));
    }
  }
  if (!std::isgreaterequal(options.idle_seconds, 0)) {
    throw InvalidArgument(
        formatted("options: idle_seconds is {}, not 0 or more", options.idle_seconds));
  }
  return options;
}

int threads_for(const Options& options, const std::optional<system::Rank>& rank) {
  if (options.threads != 0) {
    return std::min(options.threads, system::usable_cores());
  }
  return rank ? system::cores_of(*rank) : system::usable_cores();
}

}  // namespace

double steady_seconds() {
  return Seconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Engine::Engine(Options settings, Clock time)
    : options(checked(std::move(settings))),
      clock(time),
      rank(system::launched_rank()),
      presumes(presumes_with(options)),
      threads(threads_for(options, rank)),
      routed(parse_family_set(options.routines)),
      forced_methods(parse_method_set(options.method)),
      machine{.cpu = system::cpu_name(), .cores = threads},
      device_signature(device::hardware_signature(options.backend) +
                       calibration::host_signature(machine)),
      job_routes(options, rank),
      sign_rule(options, routed, job_routes),
      measurements(options.profile),
      fleet(options, threads, rank),
      setting(Hash()
                  .add(device_signature)
                  .add(fleet::selection_of(options, std::nullopt))
                  .add(options.profile.string())
                  .value()),
      history(presumes ? cache::history_file(setting) : "") {
  trace.open(tracing::expand_trace_name(options.trace),
             rank ? std::optional(rank->number) : std::nullopt);
  if (options.start == Start::now && options.mode != Mode::cpu) {
    fleet::is_served(options) ? fleet.leader().ask_server() : starter.start_lead();
  }
}

Engine::~Engine() { remember(); }

void Engine::remember() noexcept try {
  const system::QuietFloatingPoint quiet;
  history.save();
} catch (const std::exception&) {
  // The next run learns it again.
}

Gauge Engine::known_device() {
  Gauge gauge = history.gauge();
  if (const auto entry = device_entry(measurements.profile(), fleet.leader())) {
    gauge.improve({entry->start_up_seconds, entry->memory_bytes});
  }
  return gauge;
}

Limits Engine::limits(std::size_t memory_bytes) const {
  return limits_for(options, threads, memory_bytes, fleet.sharers());
}

Limits Engine::limits(std::size_t memory_bytes, Family family) const {
  return job_routes.governs(family) ? limits_for(options, threads, memory_bytes, job_routes.parts())
                                    : limits(memory_bytes);
}

std::optional<DeviceProfile> Engine::device_entry(const Profile& profile,
                                                  const fleet::DeviceSlot& slot) const {
  if (const auto started = slot.started()) {
    return calibration::find_device(profile, device_signature, started->device().identity().name);
  }
  const auto selected =
      calibration::find_selected_device(profile, device_signature, slot.selection());
  return selected ? selected : calibration::find_device(profile, device_signature);
}

bool Engine::knows_card(const Profile& profile, const fleet::DeviceSlot& slot) const {
  const auto selected =
      calibration::find_selected_device(profile, device_signature, slot.selection());
  const auto entry = device_entry(profile, slot);
  return entry && ((selected && selected->name == entry->name) ||
                   (entry->failure.empty() && device::has_one_model(device_signature)));
}

Limits limits_for(const Options& options, int threads, std::size_t memory_bytes, int parts) {
  // The rest is for padding and the vendor's work space.
  const std::size_t budget = options.device_memory.of(memory_bytes) / parts;
  const std::size_t reserve = std::min(budget, budget / 32 + (16 << 10));
  return {.device_bytes = budget - reserve,
          .threads = threads,
          .tile = options.tile,
          .chunk = options.chunk,
          .may_emulate = options.emulation};
}

}  // namespace breakeven::engine
