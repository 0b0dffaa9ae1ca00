#include "policy/split.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace breakeven {
namespace {

Index extent_of(const Call& call) { return std::max(call.m, call.n); }

/// Ranges in proportion to `weights`, which end on the kernels' own tiles where they are long.
std::vector<Range> apportion(Index extent, std::span<const double> weights) {
  const Index grain = extent >= 2048 ? 32 : 1;
  const double total = std::reduce(weights.begin(), weights.end());
  std::vector<Range> shares;
  double so_far = 0;
  Index begin = 0;
  for (const double weight : weights) {
    so_far += weight;
    const Index nearest = grain * std::llround(so_far / total * static_cast<double>(extent) /
                                               static_cast<double>(grain));
    const Index end = so_far >= total * (1 - 1e-9) ? extent : std::min(nearest, extent);
    shares.push_back({begin, end});
    begin = end;
  }
  return shares;
}

struct MemberCost {
  double seconds = 0;
  /// Of those, the time for which the host's cores are busy copying.
  double staging_seconds = 0;
};

MemberCost cost_on(const Model& device, const Call& part) {
  const Tiling tiling = device.tiling(part);
  if (!tiling.fits) {
    return {std::numeric_limits<float>::max()};
  }
  const DeviceCost cost = device.device_cost(part, tiling);
  const bool is_staged = !(part.a.pinned && part.b.pinned && part.c.pinned);
  return {cost.seconds,
          is_staged ? std::min(cost.upload_seconds + cost.download_seconds, cost.seconds) : 0};
}

}  // namespace

Call slice_of(const Call& call, Range range) {
  Call part = call;
  if (call.m > call.n) {
    part.m = range.size();
    part.a = call.a.at(range.begin, 0, call.scalar, call.trans_a);
    part.c = call.c.at(range.begin, 0, call.scalar);
  } else {
    part.n = range.size();
    part.b = call.b.at(0, range.begin, call.scalar, call.trans_b);
    part.c = call.c.at(0, range.begin, call.scalar);
  }
  return part;
}

Split even_split(const Call& call, std::span<const Model* const> devices) {
  std::vector<double> weights{1};
  for (const Model* device : devices) {
    weights.push_back(device != nullptr ? 1 : 0);
  }
  return {apportion(extent_of(call), weights)};
}

Split balanced_split(const Call& call, const Model& host, std::span<const Model* const> devices,
                     const SplitExperience& experience) {
  const auto price = [&](Split& split) {
    split.modelled_seconds.assign(split.shares.size(), 0);
    double staging_seconds = 0;
    for (std::size_t i = 1; i < split.shares.size(); ++i) {
      if (!split.shares[i].empty()) {
        const MemberCost cost = cost_on(*devices[i - 1], slice_of(call, split.shares[i]));
        split.modelled_seconds[i] = cost.seconds;
        staging_seconds += cost.staging_seconds;
      }
    }
    // All the devices are fed by the cores that do the host's share.
    const Range own = split.shares.front();
    split.modelled_seconds.front() =
        staging_seconds + (own.empty() ? 0 : host.host_cost(slice_of(call, own)).seconds);
    split.seconds = 0;
    for (std::size_t i = 0; i < split.shares.size(); ++i) {
      split.seconds = std::max(split.seconds, experience.ratio(i) * split.modelled_seconds[i]);
    }
  };
  // Each round shrinks the shares of those that finish late. One that cannot keep up dwindles away.
  Split split = even_split(call, devices);
  price(split);
  Split best = split;
  constexpr int rounds = 12;
  for (int round = 0; round < rounds; ++round) {
    std::vector<double> weights;
    for (std::size_t i = 0; i < split.shares.size(); ++i) {
      const auto width = static_cast<double>(split.shares[i].size());
      weights.push_back(width > 0 ? width / (experience.ratio(i) * split.modelled_seconds[i]) : 0);
    }
    split.shares = apportion(extent_of(call), weights);
    price(split);
    best = split.seconds < best.seconds ? split : best;
  }
  return best;
}

bool pays(const Split& split, double whole_seconds) {
  constexpr double least_gain = 1.1;
  return std::ranges::count_if(split.shares, [](Range share) { return !share.empty(); }) > 1 &&
         least_gain * split.seconds < whole_seconds;
}

bool SplitExperience::allows() const {
  return splits_ == 0 || (wholes_ >= 2 && std::ranges::min(recent_splits_) < whole_);
}

void SplitExperience::presume(std::vector<double> ratios) {
  if (splits_ == 0) {
    ratios_ = std::move(ratios);
  }
}

void SplitExperience::observe_whole(const Call& call, double seconds) {
  ++wholes_;
  whole_ = std::min(whole_, seconds / flops(call));
}

void SplitExperience::observe_split(const Call& call, const Split& split,
                                    std::span<const double> member_seconds, double seconds) {
  recent_splits_.at(splits_++ % 2) = seconds / flops(call);
  ratios_.resize(std::max(ratios_.size(), split.shares.size()), 1);
  for (std::size_t i = 0; i < split.modelled_seconds.size(); ++i) {
    if (!split.shares[i].empty()) {
      ratios_[i] = std::sqrt(ratios_[i] * member_seconds[i] / split.modelled_seconds[i]);
    }
  }
}

}  // namespace breakeven
