#pragma once

#include "policy/choose.hpp"
#include "system/launcher.hpp"

#include <array>
#include <limits>
#include <vector>

namespace breakeven::engine {

/// The routes that every rank of a job must take alike: those of eigenvalues and the SVD, whose
/// vectors differ in sign between the sides. Immutable.
///
/// They follow from the call, the options and the file that Options::profile names, as it was
/// when this was made. What a running job adds to that file changes none of them.
class JobRoutes {
 public:
  /// Throws ProfileError.
  JobRoutes(const Options& options, const std::optional<system::Rank>& rank);

  /// False for every family outside a job.
  [[nodiscard]] bool governs(Family family) const {
    return parts_ > 0 && describe(family.routine).has(Trait::spectral);
  }

  /// Of `state`, only what the options set counts. Needs governs().
  [[nodiscard]] Plan plan(const Call& call, State state) const;

  /// In automatic mode, calls of up to this many flops stay on the host. Needs governs().
  [[nodiscard]] double host_only_flops(Family family) const {
    return host_only_flops_[family.index()];
  }

  /// Whether any of the family's calls may leave the host in automatic mode. Needs governs().
  [[nodiscard]] bool may_use_device(Family family) const {
    return host_only_flops(family) < std::numeric_limits<double>::max();
  }

  /// A governed call may use one of this many parts of a device's budget. Every rank's pool holds
  /// that much, however many ranks share its own device.
  [[nodiscard]] int parts() const { return parts_; }

 private:
  int parts_ = 0;
  /// One for each machine in the file.
  std::vector<Model> models_;
  std::array<double, family_count> host_only_flops_{};
};

}  // namespace breakeven::engine
