// Times both sides of seeded random calls, and scores the routes that auto chose against hindsight:
// with curves, as a Context has them, and on an empty cache, as the drop-in and the package begin.
#include "api/context_access.hpp"
#include "bench/call_source.hpp"
#include "bench/harness.hpp"
#include "bench/peers.hpp"
#include "calibration/problem.hpp"
#include "tests/support/temporary_folder.hpp"

#include <fmt/core.h>
#include <CLI/CLI.hpp>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <numeric>

namespace breakeven::bench {
namespace {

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

/// A router as the drop-in makes it on a machine that it has never seen.
struct Newcomer {
  static Options options_for(const std::filesystem::path& folder) {
    Options options = Options::from_environment();
    options.profile = folder / "profile.json";
    options.calibrate = Calibrate::on_demand;
    options.server = true;
    return options;
  }

  testing::TemporaryFolder folder;
  engine::Engine engine{options_for(folder.path())};
  engine::Router router{engine, {host::Blas::system(), nullptr, engine.threads}, Mode::automatic};
};

/// What auto did with the repeats of one call.
struct Repeats {
  Decision first{};
  Decision last{};
  Side settled = Side::cpu;
  double mean_seconds = 0;
  /// Of those that the device would have had, if it had loaded their kernels.
  int held_by_start = 0;
};

struct Score {
  Call call;
  double cpu_seconds = 0;
  double gpu_seconds = 0;
  Repeats with_curves{};
  Repeats empty_cache{};

  [[nodiscard]] double seconds_on(Side side) const {
    return side == Side::cpu ? cpu_seconds : gpu_seconds;
  }
  [[nodiscard]] double best() const { return std::min(cpu_seconds, gpu_seconds); }
};

/// A call that stays on the host only until the device is ready counts as the device's.
Side side_chosen(const Decision& decision) {
  return decision.side == Side::cpu && decision.reason != Reason::start_up ? Side::cpu : Side::gpu;
}

/// A call with its operands, which can be run again and again.
class Trial {
 public:
  Trial(const Call& shape, int threads) : problem_(shape, threads), pinning_(shape, call_) {}

  [[nodiscard]] const Call& call() const { return call_; }

  Decision run(engine::Router& router, Mode mode) {
    problem_.reset();
    return router.run(call_, {.mode = mode}).decision;
  }

  Repeats repeat(engine::Router& router, int count) {
    Repeats repeats;
    int on_gpu = 0;
    for (int i = 0; i < count; ++i) {
      problem_.reset();
      repeats.mean_seconds +=
          seconds_of([&] { repeats.last = router.run(call_).decision; }) / count;
      repeats.first = i == 0 ? repeats.last : repeats.first;
      repeats.held_by_start += repeats.last.reason == Reason::start_up ? 1 : 0;
      on_gpu += side_chosen(repeats.last) == Side::gpu ? 1 : 0;
    }
    repeats.settled = 2 * on_gpu > count ? Side::gpu : Side::cpu;
    return repeats;
  }

 private:
  calibration::Problem problem_;
  Call call_ = problem_.call();
  Pinning pinning_;
};

Score score(engine::Router& calibrated, engine::Router& newcomer, const Call& shape) {
  Trial trial(shape, calibrated.host().threads);
  const auto side_alone = [&](Mode mode) {
    const Decision decision = trial.run(calibrated, mode);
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

  Score result{trial.call(), median(cpu), median(gpu)};
  const int calls = result.best() < 0.002 ? 45 : result.best() < 0.02 ? 9 : 3;
  result.with_curves = trial.repeat(calibrated, calls);
  result.empty_cache = trial.repeat(newcomer, calls);
  return result;
}

constexpr std::array regimes{std::pair{"With curves", &Score::with_curves},
                             std::pair{"On an empty cache", &Score::empty_cache}};

void print_rule(std::string_view name, const std::vector<Score>& scores,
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
  for (const auto& [name, repeats] : regimes) {
    print_rule(fmt::format("{}, on a first call", name), scores,
               [repeats = repeats](const Score& s) { return side_chosen((s.*repeats).first); });
    print_rule(fmt::format("{}, on most of its repeats", name), scores,
               [repeats = repeats](const Score& s) { return (s.*repeats).settled; });
  }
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
}

void print_costs(const std::vector<Score>& scores, const char* name, Repeats Score::*regime) {
  const auto median_error = [&](Decision Repeats::*call) {
    std::vector<double> errors;
    for (const Score& s : scores) {
      const Decision& made = s.*regime.*call;
      if (const auto predicted = made.side == Side::cpu ? made.predicted_cpu : made.predicted_gpu) {
        errors.push_back(std::abs(predicted->count() / s.seconds_on(made.side) - 1));
      }
    }
    return 100 * median(errors);
  };
  double in_auto = 0;
  double on_its_side = 0;
  double lost_to_start = 0;
  for (const Score& s : scores) {
    in_auto += (s.*regime).mean_seconds;
    on_its_side += s.seconds_on((s.*regime).settled);
    lost_to_start += (s.*regime).held_by_start * (s.cpu_seconds - s.best());
  }
  fmt::print(
      "\n{}\nMedian error of the chosen side's prediction: {:.1f}% on a first call, {:.1f}% on the "
      "last\nTime in auto, retries included, over that of its side alone: {:.3f}\n"
      "Lost while kernels were loading: {:.3f} s\n",
      name, median_error(&Repeats::first), median_error(&Repeats::last), in_auto / on_its_side,
      lost_to_start);
}

/// Asks a newcomer whose device has not started about each call, and times those that it keeps.
void score_long_calls(engine::Router& calibrated, const std::vector<Call>& calls) {
  const double start_up_seconds = calibrated.engine().fleet.leader().start_up_seconds();
  int misses = 0;
  fmt::print("\n");
  for (const Call& call : calls) {
    if (Newcomer().router.predict(call, Mode::automatic).side == Side::gpu) {
      continue;
    }
    Trial trial(call, calibrated.host().threads);
    const double gpu = trial.run(calibrated, Mode::gpu).measured.count();
    const double cpu = trial.run(calibrated, Mode::cpu).measured.count();
    const bool is_miss = cpu > 1 && 2 * (gpu + start_up_seconds) < cpu;
    misses += is_miss ? 1 : 0;
    fmt::print("{} at n = {} stays on the host for {:.2f} s; the device takes {:.2f}{}\n",
               family_of(call).name(), call.n, cpu, gpu, is_miss ? ": a miss" : "");
  }
  fmt::print(
      "Of {} long first calls, {} stay on the host for over a second although the device, with its "
      "start of {:.2f} s, is twice as fast\n",
      calls.size(), misses, start_up_seconds);
}

std::string summary_of(const Repeats& repeats) {
  return fmt::format(
      "{:.3g} {:.3g} {} {} {} {:.3g}", repeats.first.predicted_cpu.value_or(Seconds()).count(),
      repeats.first.predicted_gpu.value_or(Seconds()).count(), to_string(repeats.first.side),
      to_string(repeats.first.reason), to_string(repeats.settled), repeats.mean_seconds);
}

void score_routing(int calls, const FamilySet& wanted, unsigned seed, double long_seconds) {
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
  engine::Router& calibrated = detail::ContextAccess::router(ctx);
  Newcomer newcomer;
  newcomer.engine.fleet.start_all();
  if (newcomer.engine.fleet.state() != DeviceState::ready) {
    throw DeviceError("no GPU server is in use: " + newcomer.engine.fleet.server_status());
  }
  CallSource source(report, wanted, seed);
  std::vector<Score> scores;
  while (static_cast<int>(scores.size()) < calls) {
    const Score& s = scores.emplace_back(score(calibrated, newcomer.router, source.next()));
    fmt::print(stderr,
               "{} m={} n={} k={} pinned={} right={} upper={} cpu {:.3g} gpu {:.3g} | {} | {}\n",
               family_of(s.call).name(), s.call.m, s.call.n, s.call.k, s.call.a.pinned,
               s.call.from == From::right, s.call.triangle == Triangle::upper, s.cpu_seconds,
               s.gpu_seconds, summary_of(s.with_curves), summary_of(s.empty_cache));
    if (s.cpu_seconds > longest_host_seconds) {
      scores.pop_back();
    }
  }
  print_scores(scores);
  fmt::print("Calls drawn near their crossover: {}\n", source.near_count());
  for (const auto& [name, repeats] : regimes) {
    print_costs(scores, name, repeats);
  }
  std::fflush(stdout);
  score_long_calls(calibrated, source.long_calls(long_seconds));
}

}  // namespace
}  // namespace breakeven::bench

int main(int argc, char** argv) try {
  int calls = 450;
  unsigned seed = 1;
  std::string routines;
  double long_seconds = 1.3;
  CLI::App app("Scores auto's routes against hindsight. Each call's times go to stderr.");
  app.add_option("--calls", calls)->check(CLI::PositiveNumber);
  app.add_option("--seed", seed);
  app.add_option("--long", long_seconds, "The seconds that a long call takes on the host");
  app.add_option("--routines", routines, "A list as for BREAKEVEN_ROUTINES; all by default");
  CLI11_PARSE(app, argc, argv);
  breakeven::bench::score_routing(calls, breakeven::parse_family_set(routines), seed, long_seconds);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
