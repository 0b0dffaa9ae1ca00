#include "routines/family.hpp"

#include <breakeven/errors.hpp>

#include <gtest/gtest.h>

namespace breakeven {
namespace {

std::string names_in(std::string_view list) {
  const FamilySet set = parse_family_set(list);
  std::string names;
  for (const Family family : all_families()) {
    names += set[family.index()] ? family.name() + " " : "";
  }
  return names;
}

TEST(Family, IsFoundByItsName) {
  for (const Family family : all_families()) {
    EXPECT_EQ(find_family(family.name()), family);
  }
  EXPECT_THROW(find_family("dherk"), InvalidArgument);
}

TEST(Family, SolvesGoByLapacksNamesInTraces) {
  EXPECT_EQ(find_family("zsolve_lu").operation(), "zgesv");
  EXPECT_EQ(find_family("ssolve_cholesky").operation(), "sposv");
}

TEST(FamilyList, TakesNamesWithOrWithoutAType) {
  EXPECT_EQ(names_in("gemm,dtrsm"), "sgemm dgemm cgemm zgemm dtrsm ");
  EXPECT_EQ(names_in(" HERK ,,\t-cherk"), "zherk ");
  EXPECT_EQ(names_in("dgesv"), "dgesv dsolve_lu ");
}

TEST(FamilyList, StartsFromEverythingIfEmptyOrLedByARemoval) {
  EXPECT_EQ(names_in(""), names_in("all"));
  EXPECT_EQ(names_in("blas,lapack"), names_in("all"));
  EXPECT_EQ(names_in("-lapack"), names_in("blas"));
  EXPECT_EQ(names_in("-all"), "");
}

TEST(FamilyList, CountsCopiesAsPartOfTheBlas) {
  for (const char* list :
       {"", "all", "blas", "-lapack", "gemm,COPY", "-blas,copy", "dcopy", "-zcopy"}) {
    EXPECT_TRUE(selects_copies(list, ScalarType::d)) << list;
  }
  for (const char* list : {"-copy", "lapack", "gemm", "all,-blas", "-dcopy", "zcopy"}) {
    EXPECT_FALSE(selects_copies(list, ScalarType::d)) << list;
  }
  EXPECT_EQ(names_in("-copy,-scopy"), names_in("all"));
}

TEST(FamilyList, RefusesAnUnknownName) {
  for (const char* list : {"gemm,gem", "-", "dhemm", "--gemm"}) {
    EXPECT_THROW(parse_family_set(list), InvalidArgument) << list;
  }
}

}  // namespace
}  // namespace breakeven
