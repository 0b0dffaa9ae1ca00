#pragma once

#include "policy/choose.hpp"
#include "routines/batch.hpp"

#include <breakeven/breakeven.hpp>

#include <algorithm>
#include <cmath>
#include <random>

namespace breakeven::bench {

inline constexpr double longest_host_seconds = 2;

/// Draws seeded random calls, whose sizes it chooses by the curves in a report.
class CallSource {
 public:
  /// It leaves out the batches, whose sizes are small, and the families that one side lacks.
  CallSource(const Report& report, const FamilySet& wanted, unsigned seed)
      : report_(report), random_(seed) {
    std::ranges::copy_if(all_families(), std::back_inserter(families_), [&](Family family) {
      const Decision decision = explain(square_call(family, 64));
      return wanted[family.index()] && !is_batch(family.routine) && decision.predicted_cpu &&
             decision.predicted_gpu;
    });
    if (families_.empty()) {
      throw InvalidArgument("none of these routines runs on both sides");
    }
  }

  /// A third are within a factor of two of their shape's crossover. A family that has none leaves
  /// its turn to the next.
  Call next() {
    const Family family = families_[(count_ + count_ / families_.size()) % families_.size()];
    ++count_;
    for (int tries = 0;; ++tries) {
      const Call shape = random_shape(family);
      const bool near_crossover = 3 * near_count_ < count_ && tries < 20;
      const double size = near_crossover ? crossover_of(shape) * std::exp2(uniform(-1, 1))
                                         : std::exp2(uniform(2, 13));
      const Call call = scaled(shape, size);
      const auto predicted = explain(call).predicted_cpu;
      if (size >= 4 && size <= 8192 && predicted && predicted->count() < longest_host_seconds / 2) {
        near_count_ += near_crossover ? 1 : 0;
        return call;
      }
    }
  }

  /// For each family, the smallest square call that is predicted to take the host this long.
  [[nodiscard]] std::vector<Call> long_calls(double host_seconds) const {
    std::vector<Call> calls;
    for (const Family family : families_) {
      for (Index n = 256; n < 16384; n += n / 16) {
        if (explain(square_call(family, n)).predicted_cpu->count() >= host_seconds) {
          calls.push_back(square_call(family, n));
          break;
        }
      }
    }
    return calls;
  }

  [[nodiscard]] std::size_t near_count() const { return near_count_; }

 private:
  double uniform(double low, double high) {
    return std::uniform_real_distribution(low, high)(random_);
  }

  /// Square, tall, wide or long in k, with its longest size at 8192.
  Call random_shape(Family family) {
    const auto thin = static_cast<Index>(8192 / std::exp2(uniform(2, 5)));
    const auto kind = random_() % 4;
    Call call = square_call(family, 8192);
    const std::string_view sizes = sizes_of(call);
    for (const char size : sizes) {
      const bool is_long = kind == 0 || size == sizes[(kind - 1) % sizes.size()];
      call.*size_member(size) = is_long ? 8192 : thin;
    }
    if (describe(family.routine).has(Trait::solves) && random_() % 2 == 0) {
      call.n = 8192;
      call.k = 1;
    }
    if (describe(family.routine).has(Trait::least_squares)) {
      call.m = std::max(call.m, call.k);
      call.k = 1;
    }
    call.triangle = random_() % 2 == 0 ? Triangle::lower : Triangle::upper;
    call.from =
        describe(family.routine).has(Trait::sided) && random_() % 2 == 0 ? From::right : From::left;
    call.a.pinned = call.b.pinned = call.c.pinned = random_() % 4 == 0;
    return with_valid_sizes(call);
  }

  /// A matrix has no more reflectors or eigenvectors than its order.
  static Call with_valid_sizes(Call call) {
    if (call.routine == Routine::orgqr && call.n > call.m) {
      std::swap(call.m, call.n);
    }
    if (!spec_of(call).objection(call).empty()) {
      call.k = call.routine == Routine::ormqr && call.from == From::left ? call.m : call.n;
    }
    return call;
  }

  /// Odd sizes, since calibration's are all even.
  static Call scaled(Call call, double longest) {
    for (Index* size : {&call.m, &call.n, &call.k}) {
      *size = std::llround(static_cast<double>(*size) * longest / 8192) | 1;
    }
    return call;
  }

  [[nodiscard]] Decision explain(const Call& call) const {
    return report_
        .explain({family_of(call).name(), call.m, call.n, call.k, false, call.a.pinned, call.from})
        .decision;
  }

  /// 0 if the host always wins.
  [[nodiscard]] double crossover_of(const Call& shape) const {
    for (int step = 0; step <= 22; ++step) {
      const double size = 4 * std::exp2(step / 2.0);
      if (explain(scaled(shape, size)).side == Side::gpu) {
        return size;
      }
    }
    return 0;
  }

  const Report& report_;
  std::vector<Family> families_;
  std::mt19937_64 random_;
  std::size_t count_ = 0;
  std::size_t near_count_ = 0;
};

}  // namespace breakeven::bench
