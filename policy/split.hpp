#pragma once

#include "policy/model.hpp"

#include <limits>
#include <optional>
#include <span>
#include <vector>

// One gemm shared among the host and the devices. Each takes some of c's columns, or of its rows if
// it has more of those.
namespace breakeven {

/// The part of `call` that gives this range of that dimension.
Call slice_of(const Call& call, Range range);

struct Split {
  /// The host's, and then each device's. Some may be empty.
  std::vector<Range> shares;
  /// What the model alone expects of each, and with experience of the whole.
  std::vector<double> modelled_seconds{};
  double seconds = 0;
};

/// Equal shares for the host and for each device that is not null.
Split even_split(const Call& call, std::span<const Model* const> devices);

/// What real calls of one kind have shown about splitting them.
class SplitExperience {
 public:
  /// Whether to split the next call, if the model is for it. After the first split the whole call
  /// is timed too, and two splits in a row that are no faster are the last.
  [[nodiscard]] bool allows() const;

  /// A member's measured time over its modelled time.
  [[nodiscard]] double ratio(std::size_t member) const {
    return member < ratios_.size() ? ratios_[member] : 1;
  }

  /// Until a split has been timed, takes the ratios from what whole calls have shown.
  void presume(std::vector<double> ratios);

  void observe_whole(const Call& call, double seconds);
  void observe_split(const Call& call, const Split& split, std::span<const double> member_seconds,
                     double seconds);

 private:
  std::vector<double> ratios_;
  int wholes_ = 0;
  int splits_ = 0;
  /// Seconds a flop: the best of the whole calls, and that of the last two splits.
  double whole_ = std::numeric_limits<double>::max();
  std::array<double, 2> recent_splits_{};
};

/// The shares with which all are predicted to finish together. `host` and each device that is not
/// null must know gemm.
Split balanced_split(const Call& call, const Model& host, std::span<const Model* const> devices,
                     const SplitExperience& experience = {});

/// Whether it is worth its threads and its risk, against the best time of one side alone.
bool pays(const Split& split, double whole_seconds);

}  // namespace breakeven
