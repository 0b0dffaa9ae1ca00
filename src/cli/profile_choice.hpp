#pragma once

#include "cli/commands.hpp"

#include <breakeven/report.hpp>

#include <nlohmann/json_fwd.hpp>

#include <functional>
#include <map>

namespace breakeven::cli {

/// The file of this name, or if there is none, the profile of that name that comes with breakeven.
Profile load_named_profile(const std::string& name);

/// Adds up the time that traces give to each BLAS.
class BlasUse {
 public:
  /// Its name and its threads.
  using Library = std::pair<std::string, int>;

  void add(const nlohmann::json& call);

  /// Empty if no call named one. Notes the others on stderr.
  [[nodiscard]] std::optional<Library> busiest() const;

 private:
  std::map<Library, double> seconds_;
};

/// Throws Error as read_traces() does.
BlasUse blas_use_of(const std::vector<std::string>& traces);

/// `use` is that of the subject's traces. `local` gives this machine's report with the system's
/// BLAS. It is not called if the subject names a profile.
Report report_on(const Subject& subject, const BlasUse& use, const std::function<Report()>& local);

}  // namespace breakeven::cli
