#include "policy/learning.hpp"

#include "routines/turning.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace breakeven {

std::uint64_t learning_key(const Call& call) {
  const double work = flops(call);
  const auto size_class = static_cast<std::uint64_t>(std::ilogb(work + 1));
  const auto shape_class = static_cast<std::uint64_t>(std::ilogb(work / operand_bytes(call) + 1));
  const bool pinned = call.a.pinned || call.b.pinned || call.c.pinned;
  const unsigned twins = (call.a.twin != nullptr ? 4U : 0U) | (call.b.twin != nullptr ? 8U : 0U) |
                         (call.c.twin != nullptr ? 16U : 0U);
  return family_of(call).index() << 24U | size_class << 16U | shape_class << 8U | twins |
         (needs_turning(call) ? 32U : 0U) | (call.beta != 0.0 ? 2U : 0U) | (pinned ? 1U : 0U);
}

double Experience::Ratios::median() const {
  const auto [a, b, c] = recent;
  return std::clamp(a, std::min(b, c), std::max(b, c));
}

Correction Experience::correction() const {
  Correction correction{.cpu = cpu_.median(), .fall_back_share = fall_back_share_};
  std::ranges::transform(gpu_, correction.gpu.begin(), &Ratios::median);
  return correction;
}

Plan Experience::with_retry(Plan plan, const Correction& used) const {
  const bool contested = plan.reason == Reason::faster || plan.reason == Reason::too_close;
  if (!contested || !plan.cpu_seconds || !plan.gpu_seconds) {
    return plan;
  }
  const bool on_cpu = plan.side == Side::cpu;
  const double winner = on_cpu ? *plan.cpu_seconds : *plan.gpu_seconds;
  const double loser = on_cpu ? *plan.gpu_seconds : *plan.cpu_seconds;
  // A side that lost because it was busy is near again once it is as fast as when calibrated.
  const double loser_at_best = loser / std::max(on_cpu ? used.gpu.at(plan.place) : used.cpu, 1.0);
  // Even a tie is charged something, or every other call would be a retry.
  const double price = std::max(loser - winner, winner / 4);
  const bool continues = unfinished_retry_ && last_side_ != plan.side;
  const bool is_first_look = !on_cpu && !has_timed_cpu_ && loser < longest_first_look_seconds;
  const bool is_near = loser_at_best < (is_first_look ? first_look_factor : near_factor) * winner;
  const double credit =
      retry_credit_seconds_ * (is_first_look ? first_look_share / retry_share : 1);
  if (continues || (is_near && credit >= price)) {
    plan.side = on_cpu ? Side::gpu : Side::cpu;
    plan.reason = Reason::retry;
  }
  return plan;
}

void Experience::observe(const Plan& plan, const Correction& used, double measured_seconds,
                         Method ran) {
  const bool on_cpu = plan.side == Side::cpu;
  const std::optional<double> predicted = on_cpu ? plan.cpu_seconds : plan.gpu_seconds;
  if (!predicted) {
    return;
  }
  const bool may_fall_back = !on_cpu && plan.fall_back_seconds > 0;
  const bool fell_back = may_fall_back && ran != Method::any && ran != plan.method;
  fall_back_share_ = may_fall_back ? std::midpoint(fall_back_share_, fell_back ? 1.0 : 0.0)
                                   : fall_back_share_ * fall_back_memory;
  has_timed_cpu_ = has_timed_cpu_ || on_cpu;
  // What was predicted for the steps that really ran, and of whom.
  const double expected_seconds =
      on_cpu ? *predicted - plan.cpu_moving_seconds
             : *predicted - plan.gpu_moving_seconds +
                   ((fell_back ? 1 : 0) - used.fall_back_share) * plan.fall_back_seconds;
  const std::size_t place = plan.place + (fell_back ? 1 : 0);
  Ratios& ratios = on_cpu ? cpu_ : gpu_.at(place);
  const double ratio =
      measured_seconds / expected_seconds * (on_cpu ? used.cpu : used.gpu.at(place));
  // The first call on a side also wakes its threads and fills its caches.
  const bool is_cold = std::exchange(last_side_, plan.side) != plan.side;
  const std::optional<double> repeated = std::exchange(unfinished_retry_, std::nullopt);
  if (plan.reason == Reason::retry) {
    const double winner = on_cpu ? *plan.gpu_seconds : *plan.cpu_seconds;
    if (is_cold && measured_seconds < near_factor * winner) {
      unfinished_retry_ = retry_credit_seconds_;
    }
    retry_credit_seconds_ = -repeated.value_or(0);
    // Noise only ever adds time, so one fast retry is proof enough.
    if (ratio < ratios.median()) {
      ratios.recent.fill(ratio);
    }
  } else {
    retry_credit_seconds_ += retry_share * measured_seconds;
  }
  if (is_cold && ratio > ratios.median() && ratio < near_factor * ratios.median()) {
    return;
  }
  ratios.recent = {ratios.recent[1], ratios.recent[2], ratio};
}

}  // namespace breakeven
