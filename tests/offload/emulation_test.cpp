// Emulated FP64: the routines that are built from its products, and those products' errors.
#include "tests/offload/checks.hpp"
#include "tests/support/contexts.hpp"

#include <functional>

namespace breakeven::testing {
namespace {

Options emulating(Index tile) {
  Options options = forced_options();
  options.tile = tile;
  options.method = "emulated";
  return options;
}

Cases doubles(const Case& first) { return Cases(first).each(&Case::type, {Type::d, Type::z}); }

class Emulation : public DeviceTest {
 protected:
  void SetUp() override {
    DeviceTest::SetUp();
    dials().emulation_gain = 1;
    if (!IsSkipped() && check_gemm(context(), {}).method != "emulated") {
      GTEST_SKIP() << "this cuBLAS has no emulation for this card";
    }
  }

  void TearDown() override { reset_dials(); }

  static Context& context() {
    static auto* const shared = new Context(emulating(8));
    return *shared;
  }

  static void expect_emulated(Check check, const Cases& cases) {
    for (const Case& given : cases) {
      SCOPED_TRACE(given);
      dials().flops_emulated = 0;
      const Decision decision = check(context(), given);
      EXPECT_TRUE(ran_on(Mode::gpu, decision));
      EXPECT_EQ(decision.method, "emulated");
      EXPECT_TRUE(tests_cuda() || dials().flops_emulated > 0);
    }
  }
};

TEST_F(Emulation, ServesProductsAndRankUpdates) {
  expect_emulated(check_gemm, doubles({}).each_view(&Case::a).each_order(&Case::b));
  expect_emulated(check_syrk, doubles({}).each_triangle().each_order(&Case::a));
  expect_emulated(check_herk, doubles({}).each_triangle());
}

TEST_F(Emulation, ServesTriangularSolves) {
  expect_emulated(check_trsm, doubles({}).each_side().each_triangle().each_view(&Case::a));
}

TEST_F(Emulation, ServesFactorizations) {
  const Cases systems = doubles({.n = 45}).each(&Case::k, {1, 13});
  expect_emulated(check_getrf, doubles({.n = 37}).each(&Case::m, {20, 37, 70}));
  expect_emulated(check_gesv, systems);
  expect_emulated(check_posv, systems.each_triangle());
  expect_emulated(check_solve, systems.each_structure().each_triangle().each_view(&Case::a));
}

TEST_F(Emulation, ServesResidentAndLongOperands) {
  const Layout resident{.home = Home::resident, .context = &context()};
  expect_emulated(check_gemm, doubles({.a = resident, .b = resident, .c = resident}));
  expect_emulated(
      check_gemm,
      Cases({.type = Type::z, .m = 4, .n = 4, .k = 2100, .a = resident, .b = resident}));
}

TEST_F(Emulation, LeavesAMatrixThatIsNotDefiniteToTheHost) {
  constexpr Index n = 40;
  const Dense definite = positive_definite_matrix<double>(n, 1);
  TestMatrix<double> a(Dense::generate(n, n, [&](Index i, Index j) {
    return i == 11 && j == 11 ? -definite(i, j) : definite(i, j);
  }));
  EXPECT_THROW(potrf(context(), a.view()), NotPositiveDefinite);
}

TEST_F(Emulation, IsNotForSinglePrecisionAndCanBeTurnedOff) {
  EXPECT_EQ(check_gemm(context(), {.type = Type::s}).method, "tiled");
  Options options = emulating(8);
  options.set("BREAKEVEN_EMULATION", "off");
  Context ctx(options);
  const Decision decision = check_gemm(ctx, {});
  EXPECT_TRUE(ran_on(Mode::gpu, decision));
  EXPECT_EQ(decision.method, "tiled");
}

/// A sum of products of doubles, to about 128 bits and over a wider range of exponents.
class ExactSum {
 public:
  void add(double a, double b) {
    const auto upper_half = [](long double x) {
      const long double spread = x * (0x1p37L + 1);
      return spread - (spread - x);
    };
    const long double a_high = upper_half(a);
    const long double b_high = upper_half(b);
    for (const long double x : {a_high, a - a_high}) {
      for (const long double y : {b_high, b - b_high}) {
        const long double sum = sum_ + x * y;
        lost_ += std::abs(sum_) > std::abs(x * y) ? sum_ - sum + x * y : x * y - sum + sum_;
        sum_ = sum;
      }
    }
  }

  [[nodiscard]] long double less(double value) const { return sum_ - value + lost_; }

 private:
  long double sum_ = 0;
  long double lost_ = 0;
};

/// Scales a random number at a row of a or a column of b, and a term of the sum.
using Scale = std::function<double(Index line, Index term, double random)>;

struct Inputs {
  const char* name;
  Scale a;
  Scale b;
};

Scale power(int exponent, int spread = 0) {
  return [=](Index /*line*/, Index /*term*/, double random) {
    return std::ldexp(1, exponent + static_cast<int>(spread * random));
  };
}

Scale by_term(const std::function<double(Index term)>& scale) {
  return [=](Index /*line*/, Index term, double /*random*/) { return scale(term); };
}

std::vector<Inputs> hard_inputs() {
  const Scale by_line = [](Index line, Index, double) { return std::ldexp(1, 25 * line - 400); };
  const Scale sparse = [](Index, Index, double x) { return x > 0.5 ? std::exp2(40 * x) : 0; };
  const auto alternating = [](double even) {
    return by_term([=](Index term) { return term % 2 == 0 ? even : 1 / even; });
  };
  const auto first_is = [](double first, double rest) {
    return by_term([=](Index term) { return term == 0 ? first : rest; });
  };
  return {{"plain", power(0), power(0)},
          {"a narrow range", power(0, 6), power(0, 6)},
          {"a wide range", power(0, 300), power(0, 300)},
          {"scaled rows and columns", by_line, by_line},
          {"large terms that meet small ones", alternating(0x1p9), alternating(0x1p-9)},
          {"a huge term that meets a zero", first_is(0x1p70, 1), first_is(0, 1)},
          {"terms just below the last bit", first_is(1, 0x1p-54), power(0)},
          {"terms far below it", first_is(1, 0x1p-57), power(0)},
          {"zeros", sparse, sparse},
          {"subnormal a", power(-1050, 2), power(600)},
          {"subnormal b", power(600), power(-1060, 2)},
          {"the least normal numbers", power(-1015, 4), power(600)},
          {"a subnormal result", power(-530), power(-530)},
          {"the largest numbers", power(1021), power(-900)}};
}

template <class T>
class EmulatedProduct : public Emulation {
 protected:
  static constexpr bool is_real = std::is_floating_point_v<T>;
  static constexpr Index lines = 32;

  /// With `cancels`, each odd term nearly undoes the one before.
  static Dense factor(Index terms, const Scale& scale, int seed, bool cancels) {
    const Dense values = random_matrix<T>(lines, terms, seed);
    const Dense randoms = random_matrix<double>(lines, terms, seed + 2);
    return Dense::generate(lines, terms, [&](Index i, Index j) {
      const Index from = cancels ? j / 2 * 2 : j;
      const double sign = from != j && seed == 1 ? -1 - 0x1p-40 : 1;
      const double random = randoms(i, from).real();
      return Number(narrow<T>(values(i, from) * (sign * scale(i, from, random))));
    });
  }

  /// a bᵀ, in one product.
  static Dense product(Context& ctx, const Dense& a, const Dense& b) {
    TestMatrix<T> c(random_matrix<T>(lines, lines, 0));
    const TestMatrix<T> left(a);
    const TestMatrix<T> right(transposed(b));
    EXPECT_TRUE(ran_on(Mode::gpu, gemm(ctx, 1, left.view(), right.view(), 0, c.view())));
    return c.values();
  }

  /// The largest error, over what Higham's analysis allows a native product.
  static long double share_of_bound(const Dense& a, const Dense& b, const Dense& c) {
    const auto terms = static_cast<long double>(a.cols());
    const long double relative = 0x1p-53L * (is_real ? terms : std::sqrt(2.0L) * (terms + 2));
    long double worst = 0;
    for (Index entry = 0; entry < lines * lines; ++entry) {
      const auto [i, j] = std::div(entry, lines);
      ExactSum real;
      ExactSum imaginary;
      long double bound = terms * 0x1p-1073L;
      for (Index term = 0; term < a.cols(); ++term) {
        const Number x = a(i, term);
        const Number y = b(j, term);
        real.add(x.real(), y.real());
        if (!is_real) {
          real.add(-x.imag(), y.imag());
          imaginary.add(x.real(), y.imag());
          imaginary.add(x.imag(), y.real());
        }
        bound += relative * std::abs(x) * std::abs(y);
      }
      const Number found = c(i, j);
      const long double share =
          std::hypot(real.less(found.real()), imaginary.less(found.imag())) / bound;
      worst = share <= worst ? worst : std::isnan(share) ? INFINITY : share;
    }
    return worst;
  }
};

using Doubles = ::testing::Types<double, std::complex<double>>;
TYPED_TEST_SUITE(EmulatedProduct, Doubles);

TYPED_TEST(EmulatedProduct, StaysWithinTheBoundOfANativeOne) {
  for (const Index terms : tests_cuda() ? std::vector<Index>{4, 8, 64} : std::vector<Index>{4}) {
    Context ctx(emulating(terms));
    for (const auto& [name, of_a, of_b] : hard_inputs()) {
      for (const bool cancels : {false, true}) {
        const Dense a = this->factor(terms, of_a, 1, cancels);
        const Dense b = this->factor(terms, of_b, 2, cancels);
        EXPECT_LE(this->share_of_bound(a, b, this->product(ctx, a, b)), 1)
            << name << ", " << terms << " terms" << (cancels ? " that cancel" : "");
      }
    }
  }
}

TYPED_TEST(EmulatedProduct, RoundsOtherwiseThanANativeOne) {
  if (!tests_cuda()) {
    GTEST_SKIP() << "the simulated device has one gemm";
  }
  const Dense a = this->factor(64, power(0), 1, false);
  Context ctx(emulating(64));
  EXPECT_GT(norm(this->product(ctx, a, a) + -1 * this->product(forced_context(), a, a)), 0);
}

TYPED_TEST(EmulatedProduct, SpreadsInfinityAndNanToTheSameElements) {
  const Scale infinite = [](Index line, Index term, double) {
    return line == 3 && term == 5 ? INFINITY : 1;
  };
  const Scale zero_or_nan = [](Index line, Index term, double) {
    return line == 2 ? 0 : line == 9 && term == 7 ? NAN : 1;
  };
  const Dense a = this->factor(8, infinite, 1, false);
  const Dense b = this->factor(8, zero_or_nan, 2, false);
  const Dense found = this->product(this->context(), a, b);
  for (Index entry = 0; entry < this->lines * this->lines; ++entry) {
    const auto [i, j] = std::div(entry, this->lines);
    const Number value = found(i, j);
    EXPECT_EQ(std::isfinite(std::abs(value)), i != 3 && j != 9) << i << ", " << j;
    if (this->is_real && i == 3) {
      const double expected = a(i, 5).real() * b(j, 5).real();
      EXPECT_TRUE(j == 2 || j == 9 ? std::isnan(value.real()) : value.real() == expected) << j;
    }
  }
}

class SimulatedEmulation : public SimulatorTest {
 protected:
  SimulatedEmulation() { options_.backend = BREAKEVEN_SIMULATED_BACKEND; }

  Options options_ = emulating(4);
};

TEST_F(SimulatedEmulation, ACardThatLacksItComputesNatively) {
  Context ctx(options_);
  EXPECT_EQ(check_gemm(ctx, {}).method, "tiled");
  EXPECT_EQ(check_gesv(ctx, {}).method, "look_ahead");
}

TEST_F(SimulatedEmulation, AnUntestedLibraryServesOnlyAfterPassingOneTrial) {
  dials().emulation_gain = 1;
  for (const double error : {0.0, 0x1p-45}) {
    dials().untested_error = error;
    Context ctx(options_);
    for (const Case& given : doubles({})) {
      for (const bool is_first : {true, false}) {
        dials().flops_emulated = 0;
        const Decision decision = check_gemm(ctx, given);
        EXPECT_TRUE(ran_on(Mode::gpu, decision));
        EXPECT_EQ(decision.method, error == 0 ? "emulated" : "tiled");
        EXPECT_EQ(dials().flops_emulated > 1e7, is_first);
      }
    }
  }
}

TEST_F(SimulatedEmulation, ItsWorkSpaceCountsAgainstTheBudget) {
  dials().emulation_gain = 1;
  options_.device_memory = {.bytes = std::size_t{128} << 20};
  Context ctx(options_);
  EXPECT_EQ(check_gemm(ctx, {}).method, "tiled");
}

TEST_F(SimulatedEmulation, ACardThatOthersHaveFilledComputesNatively) {
  dials().emulation_gain = 1;
  dials().device_bytes_available = dials().device_bytes + (std::size_t{64} << 20);
  Context ctx(options_);
  const Decision decision = check_gesv(ctx, {});
  EXPECT_TRUE(ran_on(Mode::gpu, decision));
  EXPECT_EQ(decision.method, "look_ahead");
}

TEST_F(SimulatedEmulation, TheHostFinishesAfterAnyOneCallFails) {
  dials().emulation_gain = 1;
  Context ctx(options_);
  const Case given{.n = 13, .k = 4};
  ASSERT_TRUE(ran_on(Mode::gpu, check_gesv(ctx, given)));
  for (std::int64_t skipped = 0, left = -1; left < 0 && !HasFailure(); ++skipped) {
    fail_after(skipped, false);
    const Decision decision = check_gesv(ctx, given);
    left = dials().fail_at.exchange(-1) - dials().calls;
    EXPECT_TRUE(left < 0 || ran_on(Mode::gpu, decision));
    // Failures in a row would retire the device.
    ASSERT_TRUE(ran_on(Mode::gpu, check_gemm(ctx, {.m = 4, .n = 4, .k = 4})));
  }
}

TEST_F(SimulatedEmulation, IsMeasuredReportedAndChosenOnlyWhereItIsFaster) {
  for (const double gain : {8.0, 0.25}) {
    dials().emulation_gain = gain;
    dials().seconds_per_flop[0] = 5e-10;
    const TemporaryFolder profile;
    Context ctx({.mode = Mode::gpu,
                 .profile = profile.path(),
                 .backend = BREAKEVEN_SIMULATED_BACKEND,
                 .calibrate = Calibrate::never});
    ctx.calibrate({.routines = {"dgemm"}});
    const Report report = ctx.report();
    EXPECT_NE(text_of(report).find("FP64, emulated"), std::string::npos) << report;
    EXPECT_EQ(report.explain({"dgemm", 2000, 2000, 2000}).decision.method,
              gain > 1 ? "emulated" : "tiled");
    dials().emulation_gain = 0;
    ctx.calibrate({.routines = {"dgemm"}});
    EXPECT_FALSE(ctx.report().device.value().kernels.at("dgemm:emulated").empty())
        << "a process that cannot emulate must leave the curve for those that can";
  }
}

}  // namespace
}  // namespace breakeven::testing
