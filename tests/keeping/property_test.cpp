// Does to operands, between calls, all that a program can. BREAKEVEN_TEST_SEEDS sets how many
// programs there are.
#include "tests/keeping/matrix.hpp"

#include <sys/uio.h>
#include <sys/wait.h>

#include <cstring>
#include <memory>
#include <random>

namespace breakeven::testing {
namespace {

class Program {
 public:
  Program(Context& ctx, unsigned seed) : ctx_(ctx), random_(seed) {}

  /// Returns the number of calls that used a kept copy.
  int run() {
    int kept = 0;
    for (int step = 0; step < 30 && !::testing::Test::HasFailure(); ++step) {
      const Index change = below(12);
      SCOPED_TRACE("step " + std::to_string(step) + ", change " + std::to_string(change));
      std::unique_ptr<LargeMatrix>& matrix = matrices_.at(below(4) / 3);
      kept += check_product(ctx_, matrix->view()).kept ? 1 : 0;
      disturb(matrix, change);
      const MatrixView<double> part =
          below(2) == 0 ? matrix->view()
                        : matrix->view().block(below(50), below(50), n - 50, n - 50);
      kept +=
          check_product(ctx_, below(2) == 0 ? part : part.transposed(), 1 + below(2)).kept ? 1 : 0;
    }
    return kept;
  }

 private:
  Index below(Index count) { return static_cast<Index>(random_() % count); }

  template <class Body>
  static void in_child(const Body& body) {
    const pid_t child = fork();
    if (child == 0) {
      body();
      _exit(0);
    }
    waitpid(child, nullptr, 0);
  }

  void disturb(std::unique_ptr<LargeMatrix>& matrix, Index change) {
    const Mapped& memory = matrix->memory();
    const std::array places{below(n * n), below(n * n), below(8), n * n - 1 - below(8)};
    double* element = matrix->data() + places.at(below(4));
    auto value = static_cast<double>(10 + below(1000));
    const std::size_t first = page * below(LargeMatrix::bytes / page / 2);
    const std::size_t length = page * (1 + below(below(2) == 0 ? 2 : 2000));
    const iovec from{&value, sizeof value};
    const iovec to{element, sizeof value};
    switch (change) {
      case 0:
        *element = value;
        break;
      case 1:
        std::thread([&] { *element = value; }).join();
        break;
      case 2:
        return write_by_system_call(element, value);
      case 3:
        EXPECT_EQ(process_vm_writev(getpid(), &from, 1, &to, 1, 0), sizeof value);
        break;
      case 4:
        madvise(memory.data() + first, length, MADV_DONTNEED);
        break;
      case 5:
        return memory.replace(first, length);
      case 6:
        matrix = nullptr;
        matrix = std::make_unique<LargeMatrix>();
        return matrix->fill(static_cast<int>(below(7)));
      case 7: {
        const LargeMatrix other;
        other.fill(static_cast<int>(below(7)));
        check_product(ctx_, other.view());
        check_product(ctx_, other.view());
        return memory.take_pages_of(other.memory());
      }
      case 8:
        return in_child([&] { *element = value; });
      case 9:
        memory.replace(first, page, MAP_SHARED | MAP_ANONYMOUS);
        check_product(ctx_, matrix->view());
        in_child([&] { std::memcpy(memory.data() + first, &value, sizeof value); });
        check_product(ctx_, matrix->view());
        return memory.replace(first, page);
      case 10:
        scale(ctx_, -1, matrix->view().block(0, below(n), n, 1));
        break;
      default:
        break;
    }
  }

  Context& ctx_;
  std::mt19937 random_;
  std::array<std::unique_ptr<LargeMatrix>, 2> matrices_{std::make_unique<LargeMatrix>(),
                                                        std::make_unique<LargeMatrix>()};
};

using KeptProperty = DeviceTest;

TEST_F(KeptProperty, EveryAnswerIsTheHosts) {
  const char* count = std::getenv("BREAKEVEN_TEST_SEEDS");
  const unsigned seeds = count != nullptr ? std::stoul(count) : 2;
  for (unsigned seed = 0; seed < seeds && !HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    const int kept = Program(seed % 2 == 0 ? forced_context() : served_context(), seed).run();
    EXPECT_EQ(kept > 20, kernel_can_watch()) << kept;
  }
}

TEST_F(KeptProperty, ThreadsShareOneMatrixWhileEachRewritesItsOwn) {
  const LargeMatrix shared;
  std::vector<std::jthread> threads;
  threads.reserve(3);
  for (int number = 0; number < 3; ++number) {
    threads.emplace_back([&] {
      const LargeMatrix own;
      for (int step = 0; step < 6; ++step) {
        check_product(forced_context(), step % 2 == 0 ? shared.view() : shared.view().transposed());
        check_product(forced_context(), own.view());
        own.view()(step, n / 2) += step % 2;
      }
    });
  }
}

}  // namespace
}  // namespace breakeven::testing
