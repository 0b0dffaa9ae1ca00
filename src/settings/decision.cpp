#include "basics/formatted.hpp"
#include "basics/units.hpp"
#include "settings/reasons.hpp"

#include <breakeven/decision.hpp>

#include <array>
#include <ostream>

namespace breakeven {
namespace {

struct Wording {
  std::string_view name;
  std::string_view sentence;
};

constexpr std::array<Wording, 12> reasons{{
    {"faster", "predicted to be faster"},
    {"too_close", "the GPU's lead is within the calibration's spread"},
    {"forced", "the mode asks for it"},
    {"trivial", "there is no product to compute"},
    {"no_device", "no GPU is in use"},
    {"not_calibrated", "this routine has not been measured yet"},
    {"start_up", "the gain would not repay starting the GPU"},
    {"too_large", "it does not fit the GPU's memory budget or limits"},
    {"turned_off", "BREAKEVEN_ROUTINES leaves it out"},
    {"retry", "timing the slower side again"},
    {"resident", "only the GPU has an input"},
    {"estimated", "estimated to be faster"},
}};

constexpr std::array<std::string_view, 12> redos{"none",
                                                 "device_failure",
                                                 "out_of_memory",
                                                 "non_finite_input",
                                                 "failed_factorization",
                                                 "negligible_pivot",
                                                 "non_finite_result",
                                                 "extreme_scale",
                                                 "near_threshold",
                                                 "inaccurate_result",
                                                 "graded",
                                                 "defective"};

static_assert(reasons.size() == reason_count);

}  // namespace

std::string_view to_string(Side side) {
  return side == Side::cpu ? "cpu" : side == Side::gpu ? "gpu" : "split";
}

std::string_view to_string(Provider provider) {
  return provider == Provider::blas ? "blas" : "eigen";
}

std::string_view to_string(Reason reason) {
  return reasons.at(static_cast<std::size_t>(reason)).name;
}

std::string_view to_string(Redo redo) { return redos.at(static_cast<std::size_t>(redo)); }

std::ostream& operator<<(std::ostream& out, const Decision& decision) {
  std::string line(to_string(decision.side));
  if (decision.measured.count() > 0) {
    line += " in " + format_seconds(decision.measured.count());
  }
  line.append(": ").append(reasons.at(static_cast<std::size_t>(decision.reason)).sentence);
  if (decision.predicted_cpu && decision.predicted_gpu) {
    line += formatted(" (cpu {}, gpu {})", format_seconds(decision.predicted_cpu->count()),
                      format_seconds(decision.predicted_gpu->count()));
  }
  if (decision.redone()) {
    line += formatted("; redone on the host after {} {}", to_string(decision.redo),
                      decision.redo_message);
  }
  return out << line;
}

}  // namespace breakeven
