#include "tests/api/fast_device.hpp"
#include "tests/support/contexts.hpp"
#include "tests/support/text.hpp"

#include <nlohmann/json.hpp>

namespace breakeven::testing {
namespace {

using nlohmann::json;

/// What a first calibration leaves.
Report invented_report() {
  HostProfile host{.identity = {"Some CPU", 16, "Some BLAS", 16}};
  DeviceProfile device{.name = "Some GPU",
                       .driver = "driver 1.0",
                       .memory_bytes = std::size_t{16} << 30,
                       .start_up_seconds = 0.5};
  invent_fast_device(host, device);
  return {.host = host, .device = device, .profile_file = "profile.json"};
}

TEST(Reports, TheTextFitsOneScreenAndHasEveryRate) {
  const std::string text = text_of(invented_report());
  EXPECT_TRUE(mentions(text, {"Some CPU", "Some BLAS", "Some GPU", "FP64", "FP32", "H2D", "D2H",
                              "+-1%", "dgemm", "dsolve_lu", "dsolve_cholesky"}));
  EXPECT_LE(std::ranges::count(text, '\n'), 24) << text;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    EXPECT_LE(line.size(), 80U) << line;
  }
}

TEST(Reports, BlankLinesMakeRoomOnTheScreenForAdvice) {
  Report report = invented_report();
  const std::string plain = text_of(report);
  EXPECT_TRUE(mentions(plain, {"\n\nGEMM", "\n\nLink"}));
  for (const std::string topic : {"first", "second", "third"}) {
    report.advice.push_back({topic, "The " + topic + " evidence.", "The " + topic + " remedy."});
  }
  const std::string advised = text_of(report);
  EXPECT_LE(std::ranges::count(advised, '\n'), 24) << advised;
  EXPECT_TRUE(mentions(advised, {"\nAdvice\n- The first evidence.\n", "  The third remedy.\n"}));
  std::istringstream lines(plain);
  for (std::string line; std::getline(lines, line);) {
    EXPECT_TRUE(mentions(advised, {line + '\n'}));
  }
}

TEST(Reports, ASimulatedDeviceIsNamedAsSuch) {
  Report report = invented_report();
  report.device->simulated = true;
  EXPECT_TRUE(mentions(text_of(report), {"Some GPU (simulated)"}));
}

TEST(Reports, OddBytesInNamesSpoilNeitherTheTerminalNorTheJson) {
  Report report = invented_report();
  report.unused.push_back({"\x1b[2J", "a \"quote\" and \xff"});
  EXPECT_EQ(text_of(report).find('\x1b'), std::string::npos);
  EXPECT_TRUE(json::accept(report.to_json()));
}

TEST(Reports, TheJsonHasAVersionAndTheCrossovers) {
  const Report report = invented_report();
  const json parsed = json::parse(report.to_json());
  EXPECT_EQ(parsed.at("version"), 1);
  EXPECT_EQ(parsed.at("devices").at(0).at("name"), "Some GPU");
  ASSERT_EQ(report.crossovers().size(), 4U);
  for (const Crossover& crossover : report.crossovers()) {
    EXPECT_EQ(parsed.at("crossovers").at(crossover.routine), crossover.size.value());
  }
}

TEST(Reports, AdviceIsWrappedInTheTextAndListedInTheJson) {
  HostProfile host = invented_report().host;
  EXPECT_EQ(text_of(Report::of({{host}})).find("Advice"), std::string::npos);
  host.identity.blas = "blas/libblas.so.3";
  const Report report = Report::of({{host}});
  const std::string text = text_of(report);
  EXPECT_TRUE(mentions(text, {"\nAdvice\n- The BLAS is", "\n  Install OpenBLAS"}));
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    EXPECT_LE(line.size(), 80U) << line;
  }
  const json advice = json::parse(report.to_json()).at("advice").at(0);
  EXPECT_EQ(advice.at("topic"), "reference_blas");
  EXPECT_EQ(advice.at("evidence"), report.advice.at(0).evidence);
  EXPECT_EQ(advice.at("remedy"), report.advice.at(0).remedy);
}

TEST(Reports, AProfileWithNoHostHasNone) {
  EXPECT_THROW(static_cast<void>(Report::of({})), ProfileError);
}

TEST(Explain, AgreesWithTheCrossovers) {
  const Report report = invented_report();
  for (const Crossover& crossover : report.crossovers()) {
    const auto side_at = [&](Index n) {
      const Index k = crossover.routine.ends_with("gemm") ? n : 1;
      return report.explain({crossover.routine, n, n, k}).decision.side;
    };
    EXPECT_EQ(side_at(crossover.size.value()), Side::gpu) << crossover.routine;
    EXPECT_EQ(side_at(crossover.size.value() / 2), Side::cpu) << crossover.routine;
  }
}

TEST(Explain, GivesBothPredictionsAndTheirParts) {
  const Report report = invented_report();
  const Explanation plain = report.explain({"dgemm", 4096, 2048, 512});
  EXPECT_EQ(plain.flops, 2.0 * 4096 * 2048 * 512);
  EXPECT_EQ(plain.upload_bytes, 8.0 * (4096 + 2048) * 512);
  EXPECT_EQ(plain.download_bytes, 8.0 * 4096 * 2048);
  EXPECT_LT(plain.decision.predicted_gpu.value(), plain.decision.predicted_cpu.value());
  EXPECT_EQ(plain.start_up, Seconds(0.5));
  EXPECT_TRUE(
      mentions(text_of(plain), {"dgemm, m = 4096, n = 2048, k = 512", "upload", "Choice: gpu"}));
  const json parsed = json::parse(plain.to_json());
  EXPECT_EQ(parsed.at("version"), 1);
  EXPECT_EQ(parsed.at("side"), "gpu");

  const Explanation accumulating = report.explain({"dgemm", 4096, 2048, 512, true});
  EXPECT_EQ(accumulating.upload_bytes, plain.upload_bytes + plain.download_bytes);
}

TEST(Explain, SaysWhyTheHostKeepsACall) {
  Report report = invented_report();
  EXPECT_EQ(report.explain({"zpotrf", 0, 4096}).decision.reason, Reason::not_calibrated);
  EXPECT_EQ(report.explain({"dsolve_lu", 0, 300000, 1}).decision.reason, Reason::too_large);
  EXPECT_EQ(report.explain({"dgemm", 4096, 0, 4096}).decision.reason, Reason::trivial);
  report.device.reset();
  EXPECT_EQ(report.explain({"dgemm", 4096, 4096, 4096}).decision.reason, Reason::no_device);
}

TEST(Explain, RefusesUnknownRoutinesAndImpossibleSizes) {
  const auto explain = [](const Query& query) {
    return [query] { return invented_report().explain(query); };
  };
  EXPECT_TRUE(throws<InvalidArgument>(explain({"dfoo", 1, 1, 1}), {"dfoo"}));
  EXPECT_TRUE(throws<InvalidArgument>(explain({"dgemm", 1, -7, 1}), {"n = -7"}));
  EXPECT_TRUE(throws<InvalidArgument>(explain({"dgemm", 1 << 30, 1 << 30, 1}), {"1073741824"}));
}

}  // namespace
}  // namespace breakeven::testing
