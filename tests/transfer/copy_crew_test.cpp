#include "transfer/copy_crew.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace breakeven::transfer {
namespace {

using Bytes = std::vector<std::byte>;

/// Moves a padded row-major matrix to column-major order and back, a column at a time.
void check_round_trip(CopyCrew& crew, ScalarType scalar, Index rows, Index cols) {
  const Index size = element_bytes(scalar);
  const Index stride = cols + 3;
  const Index ld = rows + 2;
  constexpr std::byte canary{0xa5};
  Bytes source(rows * stride * size, canary);
  Bytes expected(ld * cols * size, canary);
  std::mt19937 random(rows);
  for (Index i = 0; i < rows; ++i) {
    for (Index byte = 0; byte < cols * size; ++byte) {
      source[i * stride * size + byte] = expected[(i + byte / size * ld) * size + byte % size] =
          static_cast<std::byte>(random());
    }
  }
  Bytes there(expected.size(), canary);
  Bytes back(source.size(), canary);
  for (Index j = 0; j < cols; ++j) {
    crew.copy({scalar, rows, &source[j * size], stride, &there[j * ld * size], 1});
    crew.copy({scalar, rows, &there[j * ld * size], 1, &back[j * size], stride});
  }
  EXPECT_TRUE(there == expected) << letter(scalar) << ' ' << rows;
  EXPECT_TRUE(back == source) << letter(scalar) << ' ' << rows;
}

TEST(CopyCrew, CopiesEveryBitAndNoPadding) {
  for (const int threads : {1, 2, 3, 64}) {
    CopyCrew crew(threads);
    for (const ScalarType scalar : scalar_types) {
      for (const Index rows : {1, 5, 1031}) {
        check_round_trip(crew, scalar, rows, 19);
      }
    }
  }
}

TEST(CopyCrew, CarriesOnAfterItsThreadsHaveSlept) {
  CopyCrew crew(4);
  for (int round = 0; round < 10; ++round) {
    check_round_trip(crew, ScalarType::d, 4099, 11);
    std::this_thread::sleep_for(std::chrono::microseconds(150 * round));
  }
}

}  // namespace
}  // namespace breakeven::transfer
