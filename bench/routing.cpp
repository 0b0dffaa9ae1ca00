// Times both sides of seeded random calls, and scores the routes that auto chose against hindsight.
#include "api/context_access.hpp"
#include "bench/harness.hpp"
#include "bench/peers.hpp"
#include "calibration/problem.hpp"
#include "policy/choose.hpp"
#include "routines/batch.hpp"

#include <fmt/core.h>
#include <CLI/CLI.hpp>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <numeric>
#include <random>

namespace breakeven::bench {
namespace {

constexpr double longest_host_seconds = 2;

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

/// Page-locks a problem's operands if its shape asks for that.
class Pinning {
 public:
  Pinning(const Call& shape, Call& call) {
    const Accesses access = accesses(call);
    for (const Slot slot : std::span(matrices).first(shape.a.pinned ? matrices.size() : 0)) {
      Storage& storage = call[slot];
      const auto bytes = access[slot].rows * access[slot].cols * element_bytes(call.scalar);
      // Small operands can share a page, and only the first registration of it succeeds.
      if (bytes > 0 &&
          cudaHostRegister(storage.data, bytes, cudaHostRegisterDefault) == cudaSuccess) {
        registered_.emplace_back(storage.data);
        storage.pinned = true;
      }
    }
  }

 private:
  std::vector<cuda::Owner<std::byte*, cudaHostUnregister>> registered_;
};

struct Score {
  Call call;
  double cpu_seconds = 0;
  double gpu_seconds = 0;
  Decision first{};
  Decision last{};
  Side settled = Side::cpu;
  double auto_seconds = 0;

  [[nodiscard]] double seconds_on(Side side) const {
    return side == Side::cpu ? cpu_seconds : gpu_seconds;
  }
  [[nodiscard]] double best() const { return std::min(cpu_seconds, gpu_seconds); }
};

Score score(Context& ctx, const Call& shape) {
  calibration::Problem problem(shape, detail::threads_of(ctx));
  Call call = problem.call();
  const Pinning pinning(shape, call);
  Decision decision;
  const auto run = [&](Mode mode) {
    problem.reset();
    return seconds_of(
        [&] { decision = detail::ContextAccess::router(ctx).run(call, {.mode = mode}).decision; });
  };
  const auto side_alone = [&](Mode mode) {
    run(mode);
    if (mode == Mode::gpu && decision.redo != Redo::negligible_pivot &&
        decision.redo != Redo::near_threshold) {
      require_device(decision);
    }
    return decision.measured.count();
  };
  // Each side runs twice in a row and the second counts, as in a program that stays on that side.
  const auto warm = [&](Mode mode) {
    const double first = side_alone(mode);
    return first > 0.15 && mode == Mode::cpu ? first : side_alone(mode);
  };
  std::vector<double> cpu;
  std::vector<double> gpu;
  const auto is_near_tie = [&] { return std::abs(std::log(median(cpu) / median(gpu))) < 0.7; };
  do {
    gpu.push_back(warm(Mode::gpu));
    cpu.push_back(warm(Mode::cpu));
  } while (cpu.size() < (is_near_tie() ? 9 : 3) &&
           std::accumulate(cpu.begin(), cpu.end(), 0.0) < (is_near_tie() ? 0.3 : 0.03));

  Score result{call, median(cpu), median(gpu)};
  const int calls = result.best() < 0.002 ? 45 : result.best() < 0.02 ? 9 : 3;
  int on_gpu = 0;
  std::vector<double> seconds;
  for (int i = 0; i < calls; ++i) {
    seconds.push_back(run(Mode::automatic));
    result.first = i == 0 ? decision : result.first;
    on_gpu += decision.side == Side::cpu ? 0 : 1;
  }
  result.last = decision;
  result.settled = 2 * on_gpu > calls ? Side::gpu : Side::cpu;
  result.auto_seconds = std::accumulate(seconds.begin(), seconds.end(), 0.0) / calls;
  return result;
}

void print_rule(const char* name, const std::vector<Score>& scores,
                const std::function<Side(const Score&)>& rule) {
  std::vector<double> regrets;
  double logs = 0;
  for (const Score& score : scores) {
    regrets.push_back(score.seconds_on(rule(score)) / score.best());
    logs += std::log(regrets.back());
  }
  std::ranges::sort(regrets);
  fmt::print("| {} | {:.3f} | {:.2f} | {:.2f} |\n", name,
             std::exp(logs / static_cast<double>(scores.size())),
             regrets[(regrets.size() * 99 + 99) / 100 - 1], regrets.back());
}

void print_scores(const std::vector<Score>& scores) {
  fmt::print(
      "\n| Rule, over {} calls | Regret, geometric mean | 99th percentile | Worst "
      "|\n|---|--:|--:|--:|\n",
      scores.size());
  print_rule("auto, on a first call", scores, [](const Score& s) { return s.first.side; });
  print_rule("auto, on most of its repeats", scores, [](const Score& s) { return s.settled; });
  print_rule("Always the GPU", scores, [](const Score&) { return Side::gpu; });
  print_rule("The GPU if the cube root of m n k is 500 or more", scores, [](const Score& s) {
    // A routine with fewer than three sizes repeats its order.
    const std::string_view sizes = sizes_of(s.call);
    const Index order = accesses(s.call).a.rows;
    double product = std::pow(order, 3 - static_cast<double>(sizes.size()));
    for (const char size : sizes) {
      const bool is_rhs = size == 'k' && describe(s.call.routine).has(Trait::factors);
      product *=
          static_cast<double>(is_rhs ? std::max(s.call.k, order) : s.call.*size_member(size));
    }
    return std::cbrt(product) >= 500 ? Side::gpu : Side::cpu;
  });
  const auto median_error = [&](Decision Score::*call) {
    std::vector<double> errors;
    for (const Score& s : scores) {
      const Decision& made = s.*call;
      const auto predicted = made.side == Side::cpu ? made.predicted_cpu : made.predicted_gpu;
      errors.push_back(
          std::abs(predicted.value_or(Seconds()).count() / s.seconds_on(made.side) - 1));
    }
    return 100 * median(errors);
  };
  double in_auto = 0;
  double on_its_side = 0;
  for (const Score& s : scores) {
    in_auto += s.auto_seconds;
    on_its_side += s.seconds_on(s.settled);
  }
  fmt::print(
      "\nMedian error of the chosen side's prediction: {:.1f}% on a first call, {:.1f}% on the "
      "last\n"
      "Time in auto, retries included, over that of its side alone: {:.3f}\n",
      median_error(&Score::first), median_error(&Score::last), in_auto / on_its_side);
}

void score_routing(int calls, const FamilySet& wanted, unsigned seed) {
  Context ctx;
  CalibrationOptions everything{.only_missing = true};
  for (const Family family : all_families()) {
    if (wanted[family.index()]) {
      everything.routines.push_back(family.name());
    }
  }
  ctx.calibrate(everything);
  const bool has_device = ctx.start_device();
  const Report report = ctx.report();
  if (!has_device) {
    std::cerr << report;
    throw DeviceError("no GPU is in use");
  }
  CallSource source(report, wanted, seed);
  std::vector<Score> scores;
  while (static_cast<int>(scores.size()) < calls) {
    const Score& s = scores.emplace_back(score(ctx, source.next()));
    fmt::print(stderr,
               "{} m={} n={} k={} pinned={} right={} upper={} cpu {:.3g} ({:.3g}) gpu {:.3g} "
               "({:.3g}) {} {} auto {:.3g}\n",
               family_of(s.call).name(), s.call.m, s.call.n, s.call.k, s.call.a.pinned,
               s.call.from == From::right, s.call.triangle == Triangle::upper, s.cpu_seconds,
               s.first.predicted_cpu.value_or(Seconds()).count(), s.gpu_seconds,
               s.first.predicted_gpu.value_or(Seconds()).count(), to_string(s.first.side),
               to_string(s.settled), s.auto_seconds);
    if (s.cpu_seconds > longest_host_seconds) {
      scores.pop_back();
    }
  }
  print_scores(scores);
  fmt::print("Calls drawn near their crossover: {}\n", source.near_count());
}

}  // namespace
}  // namespace breakeven::bench

int main(int argc, char** argv) try {
  int calls = 450;
  unsigned seed = 1;
  std::string routines;
  CLI::App app("Scores auto's routes against hindsight. Each call's times go to stderr.");
  app.add_option("--calls", calls)->check(CLI::PositiveNumber);
  app.add_option("--seed", seed);
  app.add_option("--routines", routines, "A list as for BREAKEVEN_ROUTINES; all by default");
  CLI11_PARSE(app, argc, argv);
  breakeven::bench::score_routing(calls, breakeven::parse_family_set(routines), seed);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
