#include "host/executor.hpp"
#include "tests/host/providers.hpp"

#include <breakeven/errors.hpp>

#include <dlfcn.h>

namespace breakeven::testing {
namespace {

TEST(Blas, TheSystemsHasEveryRoutineButRsAndStaysOutOfTheGlobalScope) {
  const host::Executor executor(&system_blas(), nullptr, 1);
  for (const Family family : all_families()) {
    const bool is_rs = describe(family.routine).has(Trait::linpack);
    EXPECT_EQ(executor.supports(square_call(family, 10)), !is_rs) << family.name();
  }
  EXPECT_NE(system_blas().name(), "none");
  EXPECT_EQ(dlsym(RTLD_DEFAULT, "dgemm_"), nullptr);
}

TEST(Blas, RefusesSizesThatItsIntegersCannotHold) {
  EXPECT_TRUE(system_blas().supports({.m = (Index{1} << 31) - 1}));
  EXPECT_FALSE(system_blas().supports({.m = Index{1} << 31}));
  EXPECT_FALSE(system_blas().supports({.c = {.ld = Index{1} << 31}}));
}

TEST(Blas, AnOldOpenblasIsNamedAsOne) {
  const host::Blas old({dlopen(BREAKEVEN_OLD_OPENBLAS, RTLD_LAZY)}, host::namings[0]);
  EXPECT_EQ(old.name(), "OpenBLAS <0.3.4 Prescott");
}

template <class Integer>
Integer isamax_of_two(const Integer* count, const float* /*values*/, const Integer* /*stride*/) {
  return *count > 0 ? 2 : 0;
}

TEST(Blas, TellsTheWidthOfALibrarysIntegers) {
  EXPECT_FALSE(host::reads_wide_integers(reinterpret_cast<void*>(&isamax_of_two<std::int32_t>)));
  EXPECT_TRUE(host::reads_wide_integers(reinterpret_cast<void*>(&isamax_of_two<std::int64_t>)));
}

TEST(Executor, WithNoBlasEigenSolvesAndOtherRoutinesThrow) {
  const host::Blas none({}, host::namings[0]);
  const host::EigenProvider eigen(1);
  const host::Executor executor(&none, &eigen, 1);
  EXPECT_EQ(none.name(), "none");
  EXPECT_THROW(executor.run(square_call({Routine::trsm}, 5)), Error);

  const TestMatrix<double> a(random_matrix<double>(41, 41, 1));
  const TestMatrix<double> b(random_matrix<double>(41, 3, 2));
  TestMatrix<double> x(Dense(41, 3));
  EXPECT_EQ(executor.run({.routine = Routine::solve_lu,
                          .n = 41,
                          .k = 3,
                          .a = storage_in(a),
                          .b = storage_in(b),
                          .c = storage_in(x)}),
            0);
  EXPECT_TRUE(solves<double>(a.values(), x.values(), b.values()));
  EXPECT_TRUE(a.unchanged() && b.unchanged() && x.canaries_intact());
}

/// Computes nothing, and answers with its own number.
class Numbered final : public host::Kernels {
 public:
  Numbered(Index number, bool doubtful) : number_(number), doubtful_(doubtful) {}
  [[nodiscard]] bool supports(const Call& /*call*/) const override { return true; }
  [[nodiscard]] bool is_doubtful(const Call& /*call*/) const override { return doubtful_; }
  [[nodiscard]] Index run(const Call& /*call*/) const override { return number_; }

 private:
  Index number_;
  bool doubtful_;
};

TEST(Executor, ADoubtfulProviderIsTheLastResort) {
  const Numbered doubtful(1, true);
  const Numbered sound(2, false);
  EXPECT_EQ(host::Executor(&doubtful, &sound, 1).run({}), 2);
  EXPECT_EQ(host::Executor(&doubtful, nullptr, 1).run({}), 1);
  EXPECT_TRUE(system_blas().is_doubtful({.c = {.ld = Index{1} << 28}}));
  EXPECT_FALSE(system_blas().is_doubtful({.c = {.ld = Index{1} << 26}}));
}

TEST(EigenProvider, PassesOverABuildThatIsNotInstalled) {
  EXPECT_TRUE(host::EigenProvider(1, {"absent", "generic"}).supports({}));
  EXPECT_FALSE(host::EigenProvider(1, {"absent"}).supports({}));
}

}  // namespace
}  // namespace breakeven::testing
