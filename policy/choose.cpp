#include "policy/choose.hpp"

namespace breakeven {
namespace {

Plan decided(Plan plan, Side side, Reason reason) {
  plan.side = side;
  plan.reason = reason;
  return plan;
}

/// `cost_at` gives the model's cost at the gauged rates, or at the default ones.
template <class CostAt>
Price price_of(bool is_presumed, std::optional<double> ratio, const CostAt& cost_at) {
  const auto cost = cost_at(true);
  const double basis = is_presumed ? cost_at(false).seconds : cost.seconds;
  // A presumed time is half as uncertain once similar calls have been timed.
  return {ratio ? *ratio * basis : cost.seconds,
          cost.spread / (is_presumed && ratio ? 2 : 1),
          cost.seconds,
          basis,
          is_presumed,
          ratio.has_value()};
}

double moving_seconds(const Traffic& traffic, const Model& model, const State& state) {
  const auto seconds = [&](Bandwidth LinkProfile::*way, double bytes) {
    return bytes > 0 ? model.transfer_seconds(way, bytes, 0, state.gauge.value_or(Gauge{})) : 0;
  };
  return seconds(&LinkProfile::upload, traffic.upload_bytes) +
         seconds(&LinkProfile::download, traffic.download_bytes);
}

Plan compare(Plan plan, double wait_seconds) {
  const Reason plain =
      plan.cpu.is_presumed || plan.gpu.is_presumed ? Reason::estimated : Reason::faster;
  plan.gpu_ceiling_seconds = *plan.gpu_seconds * (1 + plan.cpu.spread + plan.gpu.spread);
  const double gain = plan.gain_over(*plan.cpu_seconds);
  if (gain == 0) {
    return decided(plan, Side::cpu,
                   *plan.gpu_seconds < *plan.cpu_seconds ? Reason::too_close : plain);
  }
  return gain < wait_seconds ? decided(plan, Side::cpu, Reason::start_up)
                             : decided(plan, Side::gpu, plain);
}

/// The first of the call's methods that the options name, or else `any`.
Method forced_method(const Call& call, const MethodSet& forced) {
  const auto& methods = spec_of(call).methods;
  const Method* found = std::ranges::find_if(methods, [&](Method method) {
    return forced[static_cast<std::size_t>(method)] && suits(method, call);
  });
  return found == methods.end() ? Method::any : *found;
}

/// Empty if the method at that place in the routine's list does not fit.
std::optional<Price> method_price(const Model& model, const Call& call, std::size_t place,
                                  const State& state) {
  const Call way = with_method(call, spec_of(call).methods[place]);
  const Tiling tiling = model.tiling(way);
  if (!tiling.fits) {
    return std::nullopt;
  }
  Price price = price_of(
      !model.knows_device(family_of(call)), state.correction.gpu.at(place), [&](bool is_gauged) {
        return is_gauged
                   ? model.device_cost(way, tiling, state.gauge.value_or(Gauge{}), state.host_rate)
                   : model.device_cost(way, tiling);
      });
  // What has held up the first method would hold up one that has not been tried.
  if (!price.is_timed && state.correction.gpu.front()) {
    const Price first = method_price(model, call, 0, state).value_or(price);
    price.seconds *= first.seconds / first.modelled_seconds;
  }
  return price;
}

/// Fills in the device's side of a plan, by `forced` or else by the best method that fits.
void price_device(Plan& plan, const Model& model, const Call& call, Method forced,
                  const State& state) {
  // A later method is measured less closely than the first, so it must win clearly.
  constexpr double least_gain = 1.1;
  const auto& methods = spec_of(call).methods;
  for (std::size_t place = 0; place < methods.size(); ++place) {
    const Method method = methods[place];
    // Emulation is not tried on the strength of a presumption: most cards lack it, or lose by it.
    const bool competes =
        suits(method, call) &&
        (method != Method::emulated ||
         model.gains_by_emulation(family_of(call), state.gauge.value_or(Gauge{})));
    const auto price = (forced == Method::any ? competes : method == forced)
                           ? method_price(model, call, place, state)
                           : std::nullopt;
    if (!price) {
      continue;
    }
    const auto next =
        describe(method).falls_back
            ? std::optional(method_price(model, call, place + 1, state).value_or(*price))
            : std::nullopt;
    const double seconds =
        price->seconds + (next ? state.correction.fall_back_share * next->seconds : 0);
    if (least_gain * seconds < plan.gpu_seconds.value_or(INFINITY)) {
      plan.gpu_seconds = seconds;
      plan.gpu = *price;
      plan.fall_back = next;
      plan.method = method;
      plan.place = place;
    }
  }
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
  if (plan.method != Method::any) {
    decision.method = name_of(plan.method);
  }
  return decision;
}

Plan choose(const Model& model, const Call& call, const State& state) {
  Plan plan;
  if (is_trivial(call)) {
    return decided(plan, Side::cpu, Reason::trivial);
  }
  const Family family = family_of(call);
  const HostCost host = model.host_cost(call, state.host_rate);
  plan.provider = host.provider;
  if (model.knows_host(family) || state.gauge) {
    plan.cpu = price_of(!model.knows_host(family), state.correction.cpu,
                        [&](bool is_gauged) { return is_gauged ? host : model.host_cost(call); });
    plan.cpu_seconds = plan.cpu.seconds + moving_seconds(state.moves.for_cpu, model, state);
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
  plan.method = forced_method(call, state.forced_methods);
  if (model.knows_device(family) || state.gauge) {
    // Small calls are the most frequent, and need no closer look.
    if (const double floor_seconds = model.device_floor_seconds(family);
        !forced && plan.cpu_seconds.value_or(INFINITY) < floor_seconds / 2) {
      plan.gpu_seconds = floor_seconds;
      return decided(plan, Side::cpu,
                     model.knows_device(family) ? Reason::faster : Reason::estimated);
    }
    price_device(plan, model, call, plan.method, state);
    if (!plan.gpu_seconds && plan.method == Method::emulated) {
      price_device(plan, model, call, Method::any, state);
    }
    if (!plan.gpu_seconds) {
      return decided(plan, Side::cpu, Reason::too_large);
    }
    *plan.gpu_seconds += moving_seconds(state.moves.for_gpu, model, state);
  }
  if (forced) {
    return decided(plan, Side::gpu, Reason::forced);
  }
  if (!plan.cpu_seconds || !plan.gpu_seconds) {
    return state.moves.has_stranded_input ? decided(plan, Side::gpu, Reason::resident)
                                          : decided(plan, Side::cpu, Reason::not_calibrated);
  }
  return compare(plan, state.wait_seconds);
}

std::optional<Index> crossover(const Model& model, Family family) {
  // Larger items than these are not batched.
  const Index largest = describe(family.routine).pipeline == Pipeline::batch ? 128 : 32768;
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
