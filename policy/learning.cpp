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

bool SecondChance::is_due_after(double host_seconds) {
  constexpr double highest_price_seconds = 12;
  credit_seconds += exploring_share * host_seconds;
  if (credit_seconds < price_seconds) {
    return false;
  }
  *this = {0, std::min(4 * price_seconds, highest_price_seconds)};
  return true;
}

std::optional<double> Experience::ratio(const Ratios& ratios, Side side) const {
  Ratios sorted = ratios;
  std::ranges::sort(sorted);
  const bool is_settling = side == last_side_ && seconds_before_last_ < settling_seconds(side);
  return sorted.front() > 0 ? std::optional(sorted.at(is_settling ? 0 : 1)) : std::nullopt;
}

Correction Experience::correction() const {
  Correction correction{.cpu = ratio(lessons_.cpu, Side::cpu),
                        .fall_back_share = lessons_.fall_back_share};
  std::ranges::transform(lessons_.gpu, correction.gpu.begin(),
                         [&](const Ratios& ratios) { return ratio(ratios, Side::gpu); });
  return correction;
}

Plan Experience::with_retry(Plan plan) const {
  // The model errs mostly on short calls, and a look at a long one would be felt. The winner has a
  // few calls first, so that its own time is known.
  constexpr double opening_credit_seconds = 5e-3;
  constexpr int opening_calls = 3;
  if (!plan.gpu_ceiling_seconds || plan.reason == Reason::start_up) {
    return plan;
  }
  const bool on_cpu = plan.side == Side::cpu;
  const double winner = on_cpu ? *plan.cpu_seconds : *plan.gpu_seconds;
  const double loser = on_cpu ? *plan.gpu_seconds : *plan.cpu_seconds;
  const Price& price = on_cpu ? plan.gpu : plan.cpu;
  const double loser_at_best = plan.seconds_at_best(on_cpu ? Side::gpu : Side::cpu);
  const double credit =
      credit_seconds_ + (!price.is_timed && calls_ >= opening_calls ? opening_credit_seconds : 0);
  // Even a tie is charged something, or every other call would be a retry.
  if (loser_at_best < (near_factor + (price.is_timed ? 0 : 1)) * winner &&
      credit >= std::max(loser - winner, winner / 4)) {
    plan.side = on_cpu ? Side::gpu : Side::cpu;
    plan.reason = Reason::retry;
  }
  return plan;
}

void Experience::observe(const Plan& plan, double seconds, Method ran) {
  // So a method that fell back is tried again within a few hundred calls, in case the matrices have
  // changed.
  constexpr double fall_back_memory = 127.0 / 128;
  const bool on_cpu = plan.side == Side::cpu;
  const bool may_fall_back = !on_cpu && plan.fall_back;
  const bool fell_back = may_fall_back && ran != Method::any && ran != plan.method;
  const Price& price = on_cpu ? plan.cpu : fell_back ? *plan.fall_back : plan.gpu;
  if (price.basis_seconds == 0) {
    return;
  }
  double& share = lessons_.fall_back_share;
  share = may_fall_back ? std::midpoint(share, fell_back ? 1.0 : 0.0) : share * fall_back_memory;
  credit_seconds_ = plan.reason == Reason::retry ? 0 : credit_seconds_ + exploring_share * seconds;
  ++calls_;
  const bool has_changed_side = std::exchange(last_side_, plan.side) != plan.side;
  seconds_before_last_ = has_changed_side ? 0 : seconds_before_last_ + last_seconds_;
  last_seconds_ = seconds;

  const double own_seconds =
      fell_back ? seconds * price.seconds / (plan.gpu.seconds + price.seconds) : seconds;
  Ratios& ratios = on_cpu ? lessons_.cpu : lessons_.gpu.at(plan.place + (fell_back ? 1 : 0));
  if (ratios.front() == 0) {
    // One call outweighs a presumed time, unless it may have been slow only while it settled.
    const bool is_telling =
        own_seconds < price.modelled_seconds || seconds >= settling_seconds(plan.side);
    ratios.fill((price.is_presumed && is_telling ? own_seconds : price.modelled_seconds) /
                price.basis_seconds);
  }
  ratios = {ratios[1], ratios[2], own_seconds / price.basis_seconds};
}

}  // namespace breakeven
