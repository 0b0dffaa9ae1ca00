#pragma once

#include "tracing/call_totals.hpp"

#include <breakeven/profile.hpp>

#include <nlohmann/json_fwd.hpp>

#include <iosfwd>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace breakeven::cli {

std::vector<std::pair<std::string, double>> longest_first(
    const std::map<std::string, double>& times);

/// What `run --summary` knows of a run besides its routed calls.
class RunAccount {
 public:
  explicit RunAccount(double wall_seconds) : wall_seconds_(wall_seconds) {}

  /// Takes in a line of the summary's file. False if that is a call.
  bool take(const nlohmann::json& line);

  /// The run's time, what it waited for, and what is left of the `calls`' saving.
  void print_balance(std::ostream& out, const tracing::CallTotals& calls, bool with_saving) const;

  /// Which were used, or why none was.
  void print_server(std::ostream& out) const;

  /// What keeping operands would have saved where they could not be watched, and the remedy.
  void print_unwatched(std::ostream& out) const;

  void print_unrouted(std::ostream& out) const;

  /// Each once, however many workers made it.
  void print_remarks(std::ostream& out) const;

  /// Whether a machine's GPU would help this program. `calls_here` is the time of the routed calls
  /// in this run, and the other two are what they would take there, without its GPU and with it.
  /// `unknown` is the part of those that its profile has no curves for.
  void print_verdict(std::ostream& out, const DeviceProfile& device, double calls_here,
                     double on_its_cpu, double with_its_gpu, double unknown) const;

  /// For a run in which no call was intercepted.
  void print_advice(std::ostream& out) const;

 private:
  [[nodiscard]] double cost(const char* kind) const;

  double wall_seconds_;
  std::map<std::string, double> costs_;
  std::map<std::string, double> unrouted_;
  std::map<std::string, double> unwatched_;
  std::set<std::string> loaded_;
  std::set<std::string> remarks_;
  std::set<std::string> servers_;
};

}  // namespace breakeven::cli
