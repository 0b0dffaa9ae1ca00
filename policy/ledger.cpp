#include "policy/ledger.hpp"

#include <algorithm>

namespace breakeven {

void Ledger::pass_up(double host_seconds, double gain_seconds) {
  host_seconds_ += host_seconds >= least_counted_seconds ? host_seconds : 0;
  gain_seconds_ += gain_seconds;
}

bool Ledger::justifies_start(double host_seconds, double gain_seconds) const {
  return gain_seconds_ + gain_seconds >= start_up_seconds_ ||
         (starts_behind_ && host_seconds_ + host_seconds >= early_host_seconds);
}

void Ledger::restart(std::optional<double> now) {
  host_seconds_ = gain_seconds_ = 0;
  began_ = now;
  has_waited_ = false;
}

double Ledger::wait_seconds(double now, double loading_seconds) const {
  const double so_far = now - began_.value_or(now);
  // One that is overdue, as when the libraries come from a disk, may be so for a while yet.
  const double left = std::max(start_up_seconds_ - so_far, so_far / 4) + loading_seconds;
  if (!starts_behind_) {
    return left_of(left);
  }
  return began_ && !has_waited_ ? std::max(left - loop_weight * gain_seconds_, 0.0) : left;
}

double Ledger::left_of(double step_seconds) const {
  return std::max(step_seconds - gain_seconds_, 0.0);
}

double Ledger::begin_wait(double gain_seconds) {
  has_waited_ = true;
  return std::max(2 * (gain_seconds_ + gain_seconds), start_up_seconds_);
}

}  // namespace breakeven
