#include "report/advice.hpp"

#include "tests/support/text.hpp"

namespace breakeven::testing {
namespace {

Curve steady(double work_per_second, double spread = 0.02) {
  Curve curve;
  for (const double seconds : {1e-6, 1e-5, 1e-3, 2e-3, 1e-2, 1e-1}) {
    curve.push_back({work_per_second * seconds, seconds, spread});
  }
  return curve;
}

/// A healthy machine, for each test to damage.
class Advising : public ::testing::Test {
 protected:
  Advising() {
    report.host = {.identity = {"Some CPU", 16, "OpenBLAS 0.3.26 SkylakeX", 16},
                   .blas = {{"dgemm", steady(500e9)}},
                   .eigen = {{"dgemm", steady(400e9)}}};
    report.device = DeviceProfile{.name = "Some GPU", .calls = {{"dgemm", steady(1e13)}}};
    link({32, 16}, {32, 16}, 52e9);
  }

  /// The card can do PCIe 5 x16.
  void link(PciLink slot, PciLink now, double bytes_per_second) {
    around.links = {{"Some GPU", "0000:3b:00.0", {{32, 16}, slot, now}}};
    report.device->link.upload.pinned = steady(bytes_per_second);
  }

  /// All the advice, a line each.
  [[nodiscard]] std::string advice() const {
    std::string text;
    for (const Advice& entry : advise(report, around)) {
      text += entry.topic + ": " + entry.evidence + " " + entry.remedy + "\n";
    }
    return text;
  }

  void expect_only(std::initializer_list<std::string_view> phrases) const {
    EXPECT_EQ(advise(report, around).size(), 1U) << advice();
    EXPECT_TRUE(mentions(advice(), phrases));
  }

  Report report;
  Circumstances around{.instruction_set = "avx512", .allowed_cpus = 16, .usable_cores = 16};
};

TEST_F(Advising, AHealthyMachineGetsNoneAndNorDoesAnUnknownOne) {
  EXPECT_EQ(advice(), "");
  EXPECT_TRUE(advise(report, {}).empty());
  EXPECT_TRUE(advise({}, around).empty());
}

TEST_F(Advising, AReferenceBlasIsKnownByItsFolderOrItsSpeed) {
  report.host.identity = {.blas = "lib64/libblas.so.3.9.0"};
  EXPECT_EQ(advice(), "");
  report.host.blas["dgemm"] = steady(3e9);
  expect_only({"reference_blas", "3.0 GFLOP/s", "400.0", "Install OpenBLAS"});
  report.host = {.identity = {.blas = "blas/libblas.so.3.11.0 + lapack/liblapack.so.3.11.0"}};
  expect_only({"reference_blas", "reference implementation"});
}

TEST_F(Advising, ATunedBlasOnOneThreadIsNotCalledTheReference) {
  report.host.identity = {.blas = "lib/libmkl_rt.so.2", .blas_threads = 1};
  report.host.blas["dgemm"] = steady(40e9);
  EXPECT_EQ(advice(), "");
}

TEST_F(Advising, AnOpenBlasKernelBelowTheCpuIsNamedWithTheRightOne) {
  report.host.identity.blas = "OpenBLAS 0.3.21 Prescott";
  expect_only({"openblas_kernel", "Prescott", "AVX-512", "Set OPENBLAS_CORETYPE=SkylakeX"});
  around.instruction_set = "avx2";
  expect_only({"AVX2", "Set OPENBLAS_CORETYPE=Haswell"});
  around.instruction_set = "generic";
  EXPECT_EQ(advice(), "");
}

TEST_F(Advising, AForcedKernelIsBlamedOnlyWhereItIsTheWrongOne) {
  report.host.identity.blas = "OpenBLAS 0.3.30 HASWELL int64";
  around.forced_kernel = "Haswell";
  expect_only({"HASWELL kernel", "is set to Haswell", "Unset OPENBLAS_CORETYPE"});
  around.forced_kernel = "SkylakeX";
  expect_only({"ignores it", "DYNAMIC_ARCH"});
  around.instruction_set = "avx2";
  EXPECT_EQ(advice(), "");
}

TEST_F(Advising, AKernelThatIsNotKnownGetsTheBenefitOfTheDoubt) {
  for (const char* name : {"OpenBLAS 0.4.0 DiamondRapids", "OpenBLAS 0.4.0", "OpenBLAS"}) {
    report.host.identity.blas = name;
    EXPECT_EQ(advice(), "") << name;
  }
}

TEST_F(Advising, MoreBlasThreadsThanCores) {
  around.usable_cores = 4;
  expect_only({"blas_threads", "16 threads", "CPU quota allows 4", "OPENBLAS_NUM_THREADS=4"});
  around.allowed_cpus = 4;
  report.host.identity.blas = "lib/libmkl_rt.so.2";
  expect_only({"affinity mask", "MKL_NUM_THREADS=4"});
  report.host.identity.blas_threads = 4;
  report.host.identity.cores = 2;  // BREAKEVEN_THREADS limits breakeven, not the BLAS.
  EXPECT_EQ(advice(), "");
}

TEST_F(Advising, ALinkBelowItsWidthOrGeneration) {
  link({32, 16}, {2.5, 4}, 13e9);  // Idle, as well as narrow.
  expect_only({"link: Some GPU at 0000:3b:00.0", "PCIe 5 x16", "runs at PCIe 5 x4", "13.0 GB/s"});
  link({32, 16}, {8, 16}, 12e9);
  expect_only({"runs at PCIe 3 x16", "Reseat"});
  link({16, 16}, {2.5, 16}, 25e9);
  expect_only({"slot allows PCIe 4 x16", "faster slot"});
}

TEST_F(Advising, AReadingThatTheMeasurementsRefuteOrLackIsIgnored) {
  link({32, 16}, {2.5, 8}, 52e9);  // Idle.
  EXPECT_EQ(advice(), "");
  link({2.5, 1}, {2.5, 1}, 52e9);  // A virtual machine's invention.
  EXPECT_EQ(advice(), "");
  link({}, {}, 6e9);
  EXPECT_EQ(advice(), "");
  link({8, 4}, {8, 4}, 3e9);
  report.device->link = {};
  EXPECT_EQ(advice(), "");
}

TEST_F(Advising, ANoisyCalibrationNamesItsSide) {
  report.device->calls["dgemm"] = steady(1e13, 0.3);
  expect_only({"noisy_calibration", "Some GPU", "30%", "breakeven calibrate"});
  report.host.blas["dgemm"] = steady(500e9, 0.25);
  expect_only({"25% on the CPU and 30% on Some GPU"});
  report.device.reset();
  expect_only({"the CPU", "25%"});
}

TEST_F(Advising, NeitherShortTimingsNorOneOutlierAreNoise) {
  Curve& curve = report.host.blas["dgemm"];
  curve[0].spread = curve[1].spread = curve[4].spread = 0.9;
  EXPECT_EQ(advice(), "");
}

}  // namespace
}  // namespace breakeven::testing
