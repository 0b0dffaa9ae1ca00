#pragma once

#include "policy/estimate.hpp"
#include "policy/model.hpp"

#include <breakeven/options.hpp>

#include <optional>

namespace breakeven {

enum class DeviceState : std::uint8_t { absent, stopped, starting, ready };

/// What real calls have taught: each side's measured time over its predicted one. For a side with
/// no curves that is the estimate with the presumed rates, so it holds whatever is gauged later.
struct Correction {
  double cpu = 1;
  /// For each of the routine's methods, in the order of its list.
  std::array<double, most_methods> gpu{1, 1, 1};
  /// Of the calls that tried a method which may fall back, the share that did.
  double fall_back_share = 0;
  bool has_timed_cpu = false;
  std::array<bool, most_methods> has_timed_gpu{};
};

struct Traffic {
  double upload_bytes = 0;
  double download_bytes = 0;
};

/// The moves of resident matrices that each side is charged for.
struct Moves {
  Traffic for_cpu{};
  Traffic for_gpu{};
  /// Whether the host lacks something that the call reads.
  bool has_stranded_input = false;
};

/// Everything besides the profile that a choice depends on.
struct State {
  Mode mode = Mode::automatic;
  DeviceState device = DeviceState::ready;
  bool turned_off = false;
  Correction correction{};
  Moves moves{};
  MethodSet forced_methods{};
  /// If it is set, a side that has no curves is estimated.
  std::optional<Gauge> gauge{};
  /// How long the call would wait for the device. By default that is the profile's start-up, unless
  /// the device is ready.
  std::optional<double> wait_seconds{};
};

struct Plan {
  Side side = Side::cpu;
  Reason reason = Reason::faster;
  Provider provider = Provider::blas;
  /// With the correction applied.
  std::optional<double> cpu_seconds{};
  std::optional<double> gpu_seconds{};
  /// The parts of those that are for State::moves.
  double cpu_moving_seconds = 0;
  double gpu_moving_seconds = 0;
  /// How the device would run it, and the method's place in the routine's list.
  Method method = Method::any;
  std::size_t place = 0;
  /// What it costs on top if that method falls back. `gpu_seconds` has the expected share of this.
  double fall_back_seconds = 0;
  /// Which of the times come from no curve.
  bool estimates_cpu = false;
  bool estimates_gpu = false;
  /// The device's time at the slow end of its spread.
  double gpu_ceiling_seconds = 0;
};

/// `learned`, with what these rates suggest for each side that has neither curves nor timed calls.
Correction seeded(Correction learned, const Model& model, const Call& call,
                  double host_flops_per_second, const Gauge& gauge);

/// The side for a call, and why.
Plan choose(const Model& model, const Call& call, const State& state = {});

/// The predictions and the choice of a plan, with nothing measured yet.
Decision decision_for(const Plan& plan);

/// The smallest square size from which every larger one goes to the device, if there is one.
std::optional<Index> crossover(const Model& model, Family family);

}  // namespace breakeven
