#include "engine/job_routes.hpp"

#include "calibration/entries.hpp"
#include "calibration/store.hpp"
#include "engine/engine.hpp"
#include "system/guards.hpp"

#include <algorithm>
#include <limits>

namespace breakeven::engine {
namespace {

/// A cache, or a folder that is topped up from one, may differ from node to node.
Profile job_wide_profile(const std::filesystem::path& named) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(named, ignored) ? calibration::Store(named).load()
                                                          : Profile{};
}

bool knows_both_sides(const Model& model, Family family) {
  return model.knows_host(family) && model.knows_device(family);
}

}  // namespace

JobRoutes::JobRoutes(const Options& options, const std::optional<system::Rank>& rank) {
  if (!rank) {
    return;
  }
  parts_ = std::min(rank->job_size, fleet::most_pool_parts);
  const system::QuietFloatingPoint quiet;
  const Profile profile = job_wide_profile(options.profile);
  for (const HostProfile& host : profile.hosts) {
    const int cores = std::max(host.identity.cores, 1);
    for (const DeviceProfile& device : profile.devices) {
      if (device.failure.empty() &&
          device.signature.ends_with(calibration::host_signature(host.identity))) {
        models_.emplace_back(host, device, limits_for(options, cores, device.memory_bytes, parts_));
      }
    }
  }
  for (const Family family : all_families()) {
    std::optional<double> most;
    for (const Model& model : models_) {
      if (governs(family) && knows_both_sides(model, family)) {
        most = std::max(most.value_or(0), model.bypass_threshold(family));
      }
    }
    host_only_flops_[family.index()] = most.value_or(std::numeric_limits<double>::max());
  }
}

Plan JobRoutes::plan(const Call& call, State state) const {
  const system::QuietFloatingPoint quiet;
  const Family family = family_of(call);
  state = {
      .mode = state.mode, .turned_off = state.turned_off, .forced_methods = state.forced_methods};
  // The device must win on every machine, so the order of the entries does not matter.
  std::optional<Plan> plan;
  for (const Model& model : models_) {
    if (knows_both_sides(model, family) && (!plan || plan->side == Side::gpu)) {
      plan = choose(model, call, state);
    }
  }
  if (!plan) {
    return choose(Model::unmeasured(), call, state);
  }
  // The drop-in does not show such calls to a router, unless it is tracing.
  if (state.mode == Mode::automatic && plan->side == Side::gpu &&
      flops(call) <= host_only_flops(family)) {
    plan->side = Side::cpu;
    plan->reason = Reason::too_close;
  }
  return *plan;
}

}  // namespace breakeven::engine
