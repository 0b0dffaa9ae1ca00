#include "policy/choose.hpp"

namespace breakeven {
namespace {

Plan decided(Plan plan, Side side, Reason reason) {
  plan.side = side;
  plan.reason = reason;
  return plan;
}

double seconds_for(const Traffic& traffic, const Model& model) {
  if (!model.device()) {
    return 0;
  }
  const auto seconds = [](const Curve& curve, double bytes) {
    return bytes > 0 && !curve.empty() ? seconds_at(curve, bytes) : 0;
  };
  const LinkProfile& link = model.device()->link;
  return seconds(link.upload.staged, traffic.upload_bytes) +
         seconds(link.download.staged, traffic.download_bytes);
}

Plan compare(const Plan& plan, double spread, const Model& model, const State& state) {
  const double cpu = *plan.cpu_seconds;
  const double gpu = *plan.gpu_seconds;
  if (gpu >= cpu) {
    return decided(plan, Side::cpu, Reason::faster);
  }
  if (gpu * (1 + spread) >= cpu) {
    return decided(plan, Side::cpu, Reason::too_close);
  }
  if (state.device != DeviceState::ready && cpu - gpu < model.device()->start_up_seconds) {
    return decided(plan, Side::cpu, Reason::start_up);
  }
  return decided(plan, Side::gpu, Reason::faster);
}

}  // namespace

Decision decision_for(const Plan& plan) {
  Decision decision{.side = plan.side, .reason = plan.reason, .provider = plan.provider};
  if (plan.cpu_seconds) {
    decision.predicted_cpu = Seconds(*plan.cpu_seconds);
  }
  if (plan.gpu_seconds) {
    decision.predicted_gpu = Seconds(*plan.gpu_seconds);
  }
  return decision;
}

Plan choose(const Model& model, const Call& call, const State& state) {
  Plan plan;
  if (is_trivial(call)) {
    return decided(plan, Side::cpu, Reason::trivial);
  }
  const Family family = family_of(call);
  // Only Eigen can give each thread items of its own.
  plan.provider = pipeline_of(call) == Pipeline::batch ? Provider::eigen : Provider::blas;
  double spread = 0;
  if (model.knows_host(family)) {
    const HostCost host = model.host_cost(call);
    plan.provider = host.provider;
    plan.cpu_moving_seconds = seconds_for(state.moves.for_cpu, model);
    plan.cpu_seconds = host.seconds * state.correction.cpu + plan.cpu_moving_seconds;
    spread = host.spread;
  }
  if (state.mode == Mode::cpu) {
    return decided(plan, Side::cpu, Reason::forced);
  }
  if (state.turned_off) {
    return decided(plan, Side::cpu, Reason::turned_off);
  }
  if (state.device == DeviceState::absent) {
    return decided(plan, Side::cpu, Reason::no_device);
  }
  const bool forced = state.mode == Mode::gpu;
  if (model.knows_device(family)) {
    // Small calls are the most frequent, and need no closer look.
    const double floor_seconds = model.device_floor_seconds(family);
    if (!forced && plan.cpu_seconds && *plan.cpu_seconds < floor_seconds / 2) {
      plan.gpu_seconds = floor_seconds;
      return decided(plan, Side::cpu, Reason::faster);
    }
    const Tiling tiling = model.tiling(call);
    if (!tiling.fits) {
      return decided(plan, Side::cpu, Reason::too_large);
    }
    const DeviceCost device = model.device_cost(call, tiling);
    plan.gpu_moving_seconds = seconds_for(state.moves.for_gpu, model);
    plan.gpu_seconds = device.seconds * state.correction.gpu + plan.gpu_moving_seconds;
    spread += device.spread;
  }
  if (forced) {
    return decided(plan, Side::gpu, Reason::forced);
  }
  if (!plan.cpu_seconds || !plan.gpu_seconds) {
    return state.moves.has_stranded_input ? decided(plan, Side::gpu, Reason::resident)
                                          : decided(plan, Side::cpu, Reason::not_calibrated);
  }
  return compare(plan, spread, model, state);
}

std::optional<Index> crossover(const Model& model, Family family) {
  constexpr Index largest = 32768;
  std::optional<Index> from;
  for (Index n = largest; n > 0; n -= 1 + n / 64) {
    const Plan plan = choose(model, square_call(family, n));
    if (plan.side == Side::gpu) {
      from = n;
    } else if (plan.reason != Reason::too_large) {
      break;
    }
  }
  return from;
}

}  // namespace breakeven
