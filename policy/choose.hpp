#pragma once

#include "policy/model.hpp"

#include <breakeven/options.hpp>

#include <algorithm>
#include <cmath>
#include <optional>

namespace breakeven {

enum class DeviceState : std::uint8_t { absent, stopped, starting, ready };

/// What real calls have taught: measured time over Price::basis_seconds, where a side has been
/// timed.
struct Correction {
  std::optional<double> cpu{};
  /// For each of the routine's methods, in the order of its list.
  std::array<std::optional<double>, most_methods> gpu{};
  /// Of the calls that tried a method which may fall back, the share that did.
  double fall_back_share = 0;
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
  /// Unless it is set, a side that has no curves gets no price.
  std::optional<Gauge> gauge{};
  HostRate host_rate{};
  /// How long the call would wait for the device to start, and to load its kernels.
  double wait_seconds = 0;
};

/// The time of one way to run a call, without the moves of resident matrices.
struct Price {
  /// The model's time, corrected by what real calls have shown.
  double seconds = 0;
  double spread = 0;
  double modelled_seconds = 0;
  /// The model's time at the default rates. Corrections are relative to this, so that they hold
  /// whatever is gauged later.
  double basis_seconds = 0;
  bool is_presumed = false;
  bool is_timed = false;

  /// Whether it rests on neither a curve nor a real call.
  [[nodiscard]] bool is_guess() const { return is_presumed && !is_timed; }
};

/// What was chosen for a call.
struct Plan {
  Side side = Side::cpu;
  Reason reason = Reason::faster;
  Provider provider = Provider::blas;
  /// Each side's whole predicted time, if it has a price.
  std::optional<double> cpu_seconds{};
  std::optional<double> gpu_seconds{};
  Price cpu{};
  Price gpu{};
  /// The price of the next method, if the chosen one may fall back to it.
  std::optional<Price> fall_back{};
  /// How the device would run it, and the method's place in the routine's list.
  Method method = Method::any;
  std::size_t place = 0;
  /// The device's time at the slow end of the spreads. It is set if the prices decided the side.
  std::optional<double> gpu_ceiling_seconds{};
  /// The number of the device that it is for.
  std::size_t device = 0;
  /// The group of calls that it learns with. It is empty if timing must not change the choice.
  std::optional<std::uint64_t> key{};

  /// A side that was slow because it was busy is worth another look, if it would be near at this.
  [[nodiscard]] double seconds_at_best(Side of) const {
    const Price& price = of == Side::cpu ? cpu : gpu;
    return *(of == Side::cpu ? cpu_seconds : gpu_seconds) -
           std::max(price.seconds - price.modelled_seconds, 0.0);
  }

  /// What the device would save if the host took this long, or 0 if that is within the spread.
  [[nodiscard]] double gain_over(double host_seconds) const {
    return host_seconds > gpu_ceiling_seconds.value_or(INFINITY) ? host_seconds - *gpu_seconds : 0;
  }
};

/// Returns the side for a call, and why. It has no side effects.
Plan choose(const Model& model, const Call& call, const State& state = {});

/// The predictions and the choice of a plan, with nothing measured yet.
Decision decision_for(const Plan& plan);

/// The smallest square size from which every larger one goes to the device, if there is one.
std::optional<Index> crossover(const Model& model, Family family);

}  // namespace breakeven
