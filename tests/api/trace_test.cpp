#include "tests/api/scoped_variable.hpp"
#include "tests/offload/checks.hpp"
#include "tests/support/contexts.hpp"
#include "tests/support/text.hpp"

#include <nlohmann/json.hpp>

#include <unistd.h>

#include <fstream>
#include <thread>

namespace breakeven::testing {
namespace {

using nlohmann::json;

class Tracing : public SimulatorTest {
 protected:
  [[nodiscard]] Context traced(const std::string& name = "trace") const {
    Options options = tiny_options();
    options.trace = folder_.path() / name;
    return Context(options);
  }

  [[nodiscard]] std::vector<json> lines(const std::string& name = "trace") const {
    std::ifstream file(folder_.path() / name);
    std::vector<json> parsed;
    for (std::string line; std::getline(file, line);) {
      parsed.push_back(json::parse(line));
    }
    return parsed;
  }

  TemporaryFolder folder_;
};

void expect_fields(const json& line, const char* expected) {
  const json fields = json::parse(expected);
  for (const auto& field : fields.items()) {
    EXPECT_TRUE(line.contains(field.key()) && line[field.key()] == field.value())
        << field.key() << " in " << line;
  }
}

TEST_F(Tracing, EachCallIsOneLineWithItsSizesAndSide) {
  Context ctx = traced();
  check_gemm(ctx, {});
  check_solve(ctx, {.type = Type::c, .mode = Mode::cpu});
  check_trsm(ctx, {.type = Type::s, .from = From::right});
  const std::vector<json> trace = lines();
  ASSERT_EQ(trace.size(), 3U);
  expect_fields(trace[0], R"({"version": 1, "op": "dgemm", "m": 19, "n": 21, "k": 13, "side": "gpu",
      "reason": "forced", "redone": false, "predicted_cpu": null, "predicted_gpu": null})");
  EXPECT_TRUE(trace[0].at("seconds").is_number());
  expect_fields(trace[1], R"({"op": "cgesv", "n": 21, "k": 13, "side": "cpu"})");
  EXPECT_FALSE(trace[1].contains("m"));
  expect_fields(trace[2], R"({"op": "strsm", "m": 19, "n": 21, "from": "right"})");
}

TEST_F(Tracing, ARedoSaysWhy) {
  Context ctx = traced();
  TestMatrix<double> ones(Dense(3, 3, 1));
  EXPECT_THROW(potrf(ctx, ones.view()), NotPositiveDefinite);
  fail_after(2, true);
  check_gemm(ctx, {});
  const std::vector<json> trace = lines();
  ASSERT_EQ(trace.size(), 2U);
  expect_fields(trace[0], R"({"side": "cpu", "redone": true, "redo": "failed_factorization"})");
  expect_fields(trace[1], R"({"side": "cpu", "redone": true, "redo": "device_failure"})");
  EXPECT_TRUE(mentions(trace[1].value("message", ""), {"simulated failure"}));
}

TEST_F(Tracing, LinesFromManyThreadsAndContextsStayWhole) {
  std::array contexts{traced(), traced()};
  std::vector<std::jthread> threads;
  threads.reserve(8);
  for (std::size_t thread = 0; thread < 8; ++thread) {
    threads.emplace_back([&ctx = contexts[thread % 2]] {
      for (int call = 0; call < 50; ++call) {
        check_gemm(ctx, {.m = 2, .n = 2, .k = 2, .mode = Mode::cpu});
      }
    });
  }
  threads.clear();
  EXPECT_EQ(lines().size(), 400U);
}

TEST_F(Tracing, TheFileNameTakesTheProcessAndRank) {
  const ScopedVariable rank("OMPI_COMM_WORLD_RANK", "17");
  Context ctx = traced("%p-%r-%%p-%");
  check_gemm(ctx, {.mode = Mode::cpu});
  EXPECT_EQ(lines(std::to_string(getpid()) + "-17-%p-%").size(), 1U);
}

TEST_F(Tracing, AFileThatCannotBeOpenedIsNamed) {
  EXPECT_TRUE(throws<InvalidArgument>([&] { return traced("missing/trace"); },
                                      {"BREAKEVEN_TRACE", "missing/trace"}));
}

}  // namespace
}  // namespace breakeven::testing
