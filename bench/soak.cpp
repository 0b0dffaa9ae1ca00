// Sixteen threads make calls of every kind on the device, each checked against the host, and the
// memory in use is printed as they go. The argument is the length of the run in seconds.
#include "api/context_access.hpp"
#include "bench/harness.hpp"
#include "calibration/problem.hpp"

#include <breakeven/transfer.hpp>

#include <cuda_runtime_api.h>
#include <fmt/core.h>
#include <malloc.h>
#include <unistd.h>

#include <fstream>
#include <random>
#include <thread>

namespace breakeven::bench {
namespace {

struct Counts {
  std::atomic<long> calls{0};
  std::atomic<long> redone{0};
  std::atomic<long> wrong{0};

  void add(const Decision& decision, bool is_right) {
    ++calls;
    redone += decision.side == Side::gpu ? 0 : 1;
    wrong += is_right ? 0 : 1;
  }
};

Index size_up_to(double most, std::mt19937_64& dice) {
  return std::lround(std::exp2(std::uniform_real_distribution(3.0, std::log2(most))(dice)));
}

// In double precision only, where the two sides can be held to a tolerance at any size.
void routed_call(Context& ctx, std::mt19937_64& dice, Counts& counts) {
  Family family = all_families()[dice() % all_families().size()];
  if (const RoutineSpec& spec = describe(family.routine);
      spec.has(Trait::linpack) || may_lack_kernel(family.call())) {
    family = {};  // One side may lack it.
  }
  family.scalar = is_complex(family.scalar) ? ScalarType::z : ScalarType::d;
  Call shape = square_call(family, size_up_to(256, dice));
  shape.batch = std::min<Index>(shape.batch, 8);
  const calibration::Problem on_device(shape, 1);
  const calibration::Problem on_host(shape, 1);
  engine::Router& router = detail::ContextAccess::router(ctx);
  const Decision decision = router.run(on_device.call(), {.mode = Mode::gpu}).decision;
  router.run(on_host.call(), {.mode = Mode::cpu});
  counts.add(decision, on_device.agrees_with(on_host));
}

void resident_chain(Context& ctx, std::mt19937_64& dice, Counts& counts) {
  const Index n = size_up_to(2048, dice);
  const std::vector<double> ones(n * n, 1);
  const PinnedBuffer<double> column(ctx, n, 1);
  const auto a = col_major(ones.data(), n, n);
  Resident<double> square(n, n);
  Future first = gemm_async(ctx, 1, a, a, 0, square);
  const Decision second = gemv(ctx, 1, square, a.block(0, 0, n, 1), 0, column.view());
  counts.add(first.get(), square.read()(n - 1, n - 1) == static_cast<double>(n));
  counts.add(second, column.data()[n - 1] == static_cast<double>(n * n));
}

void print_memory(const Context& ctx, double seconds, const Counts& counts) {
  // Resident memory includes what has been freed and each of malloc's arenas keeps.
  const struct mallinfo2 heap = mallinfo2();
  std::size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  std::size_t free = 0;
  std::size_t total = 0;
  cudaMemGetInfo(&free, &total);
  const TransferStatistics pools = transfer_statistics(ctx);
  const auto held = [](const PoolStatistics& pool) {
    return pool.in_use_bytes + pool.cached_bytes;
  };
  fmt::print("{:7.0f} {:9} {:7} {:6} {:9} {:9.1f} {:9} {:9} {:9}\n", seconds, counts.calls.load(),
             counts.redone.load(), counts.wrong.load(), pages * getpagesize() >> 20,
             static_cast<double>(heap.uordblks + heap.hblkhd) * 0x1p-20, held(pools.pinned) >> 20,
             held(pools.device) >> 20, (total - free) >> 20);
  static_cast<void>(std::fflush(stdout));
}

int soak(double seconds) {
  constexpr int thread_count = 16;
  constexpr int stretches = 12;
  Options options = Options::from_environment();
  options.mode = Mode::gpu;
  options.calibrate = Calibrate::never;
  Context ctx(options);
  if (!ctx.start_device()) {
    throw Error("no GPU is in use");
  }
  fmt::print(
      "seconds     calls  redone  wrong  RSS, MiB      heap    pinned    pooled      card\n");
  Counts counts;
  const calibration::Stopwatch clock;
  for (int stretch = 1; stretch <= stretches; ++stretch) {
    std::vector<std::jthread> threads(thread_count);
    for (int number = 0; number < thread_count; ++number) {
      threads[number] = std::jthread([&, seed = stretch * thread_count + number] {
        for (std::mt19937_64 dice(seed); clock.seconds() < seconds * stretch / stretches;) {
          (dice() % 8 == 0 ? resident_chain : routed_call)(ctx, dice, counts);
        }
      });
    }
    threads.clear();
    print_memory(ctx, clock.seconds(), counts);
  }
  std::this_thread::sleep_for(
      std::chrono::duration<double>(std::min(options.idle_seconds, 60.0) * 1.3));
  fmt::print("After being idle:\n");
  print_memory(ctx, clock.seconds(), counts);
  return counts.wrong == 0 ? 0 : 1;
}

}  // namespace
}  // namespace breakeven::bench

int main(int argc, char** argv) try {
  return breakeven::bench::soak(argc > 1 ? std::stod(argv[1]) : 180);
} catch (const std::exception& error) {
  static_cast<void>(std::fprintf(stderr, "%s\n", error.what()));
  return 1;
}
