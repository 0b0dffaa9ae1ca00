// NVIDIA's listed faults, for releases and cards that no one machine has.
#include "cuda/faults.hpp"

#include <gtest/gtest.h>

namespace breakeven::cuda {
namespace {

constexpr Installation cuda_12_4{{12, 4, 5}, {11, 6, 1}};
constexpr Installation cuda_13_0{{13, 0, 0}, {12, 0, 3}};
constexpr Installation cuda_13_0_update_2{{13, 1, 0}, {12, 0, 4}};
constexpr Installation cuda_13_3_update_1{{13, 6, 0}, {12, 2, 6}};
constexpr Installation cuda_13_4{{13, 7, 0}, {12, 3, 2}};
constexpr Installation cuda_13_4_update_1{{13, 7, 0}, {12, 3, 4}};

constexpr Installation on_card(int capability, Installation loaded) {
  loaded.capability = capability;
  return loaded;
}

TEST(Faults, AHugeLuIsCutUpUntilTheReleaseThatMendsIt) {
  const Call huge{.routine = Routine::getrf, .m = 46341, .n = 46341};
  const Call large{.routine = Routine::getrf, .m = 46340, .n = 46340};
  EXPECT_TRUE(needs(Remedy::in_parts, on_card(90, cuda_12_4), huge));
  EXPECT_TRUE(needs(Remedy::in_parts, on_card(90, cuda_13_4), huge));
  EXPECT_FALSE(needs(Remedy::in_parts, on_card(90, cuda_13_4), large));
  EXPECT_FALSE(needs(Remedy::in_parts, on_card(90, cuda_13_4_update_1), huge));
}

TEST(Faults, ALongTransposedProductWithAVectorAvoidsOnlyTheCardsAndReleasesThatGetItWrong) {
  const Call gemv{
      .routine = Routine::gemv, .trans_a = Transpose::transpose, .m = 8, .n = 3145681, .beta = 1};
  const Call gemm{.routine = Routine::gemm, .m = 1, .n = 3145681, .k = 8, .beta = 1};
  for (Call call : {gemv, gemm}) {
    EXPECT_TRUE(needs(Remedy::host, on_card(120, cuda_13_3_update_1), call));
    EXPECT_TRUE(needs(Remedy::host, on_card(121, cuda_13_4_update_1), call));
    EXPECT_FALSE(needs(Remedy::host, on_card(120, cuda_13_0_update_2), call));
    EXPECT_FALSE(needs(Remedy::host, on_card(90, cuda_13_3_update_1), call));
    --call.n;
    EXPECT_FALSE(needs(Remedy::host, on_card(120, cuda_13_3_update_1), call));
  }
}

TEST(Faults, ABatchThatSharesAFactorAvoidsARangeOfReleases) {
  Call call{.routine = Routine::gemm_batch, .m = 4, .n = 4, .k = 4, .batch = 9};
  call.a.ld = 0;
  call.b.ld = call.c.ld = 16;
  EXPECT_FALSE(needs(Remedy::host, on_card(120, cuda_13_0), call));
  EXPECT_TRUE(needs(Remedy::host, on_card(120, cuda_13_0_update_2), call));
  EXPECT_TRUE(needs(Remedy::host, on_card(120, cuda_13_3_update_1), call));
  EXPECT_FALSE(needs(Remedy::host, on_card(120, cuda_13_4), call));
  call.a.ld = 16;
  EXPECT_FALSE(needs(Remedy::host, on_card(120, cuda_13_0_update_2), call));
}

TEST(Faults, NoCardWithTensorMemoryEmulates) {
  const Call call{.m = 9000, .n = 9000, .k = 9000, .method = Method::emulated};
  for (const int capability : {86, 89, 90, 100, 103, 110, 120}) {
    EXPECT_EQ(needs(Remedy::native, on_card(capability, cuda_13_4), call),
              capability >= 100 && capability <= 110);
  }
}

TEST(Faults, WhatWasNeverTestedStandsTrial) {
  EXPECT_FALSE(needs(Remedy::trial, on_card(89, cuda_13_0_update_2), {.method = Method::emulated}));
  EXPECT_TRUE(needs(Remedy::trial, on_card(89, cuda_13_4), {.method = Method::emulated}));
  EXPECT_TRUE(
      needs(Remedy::trial, on_card(89, cuda_13_4), {.method = Method::bunch_kaufman_hermitian}));
  EXPECT_FALSE(needs(Remedy::trial, on_card(89, cuda_13_4), {.method = Method::bunch_kaufman}));
}

TEST(Faults, CallsTakeTurnsOnlyWhereTheyWouldRace) {
  const Call call{.routine = Routine::symm, .m = 9, .n = 9};
  EXPECT_TRUE(needs(Remedy::one_at_a_time, on_card(90, cuda_12_4), call));
  EXPECT_FALSE(needs(Remedy::one_at_a_time, on_card(80, cuda_12_4), call));
  EXPECT_FALSE(needs(Remedy::one_at_a_time, on_card(90, cuda_13_0), call));
}

TEST(Faults, NoneKeepsAnOrdinaryProductOrSolveFromAnyCard) {
  for (const Installation& loaded : {cuda_12_4, cuda_13_0, cuda_13_3_update_1, cuda_13_4}) {
    for (const int capability : {75, 89, 90, 100, 120}) {
      for (const Routine routine : {Routine::gemm, Routine::gesv, Routine::syevd}) {
        const Call call{.routine = routine, .m = 9000, .n = 9000, .k = 9000};
        EXPECT_FALSE(needs(Remedy::host, on_card(capability, loaded), call));
        EXPECT_FALSE(needs(Remedy::in_parts, on_card(capability, loaded), call));
      }
    }
  }
}

}  // namespace
}  // namespace breakeven::cuda
