#include "cuda/lu_solve.hpp"

#include "cuda/lu_arguments.hpp"

#include <algorithm>
#include <climits>

namespace breakeven::cuda {
namespace {

/// Solves for a block of rows with one of the triangles, and takes them out of the `rest`.
void eliminate(cudaStream_t stream, cublasHandle_t blas, const Call& call, Triangle triangle,
               Range block, Range rest) {
  constexpr const char* solving = "solving";
  const Storage factors = call.a.at(0, block.begin, call.scalar);
  check(launch_substitute(stream, columns_of(call.scalar, factors, block.size()),
                          columns_of(call.scalar, call.b, call.k), steps_of(call.pivots, block),
                          triangle == Triangle::upper),
        solving);
  if (!rest.empty()) {
    check(launch_gemm(blas, {.scalar = call.scalar,
                             .m = rest.size(),
                             .n = call.k,
                             .k = block.size(),
                             .alpha = -1,
                             .beta = 1,
                             .a = factors.at(rest.begin, 0, call.scalar),
                             .b = call.b.at(block.begin, 0, call.scalar),
                             .c = call.b.at(rest.begin, 0, call.scalar)}),
          solving);
  }
}

}  // namespace

void interchange_rows(cudaStream_t stream, ScalarType scalar, Storage matrix, Index cols,
                      Pivots pivots, Range steps) {
  for (Index first = steps.begin; first < steps.end && cols > 0; first += most_steps) {
    check(launch_interchange(stream, columns_of(scalar, matrix, cols),
                             steps_of(pivots, {first, std::min(first + most_steps, steps.end)})),
          "interchanging rows");
  }
}

bool is_narrow_getrs(const Call& call) {
  return call.routine == Routine::getrs && call.trans_a == Transpose::none && call.k > 1 &&
         call.k <= most_narrow_columns && call.n <= INT_MAX;
}

void solve_narrow(Stream& stream, cublasHandle_t blas, const Call& getrs, std::int32_t* info) {
  const Index n = getrs.n;
  stream.zero(reinterpret_cast<std::byte*>(info), sizeof *info);
  interchange_rows(stream.get(), getrs.scalar, getrs.b, getrs.k, getrs.pivots, {0, n});
  for (Index first = 0; first < n; first += most_steps) {
    const Index end = std::min(first + most_steps, n);
    eliminate(stream.get(), blas, getrs, Triangle::lower, {first, end}, {end, n});
  }
  for (Index first = round_up(n, most_steps) - most_steps; first >= 0; first -= most_steps) {
    eliminate(stream.get(), blas, getrs, Triangle::upper, {first, std::min(first + most_steps, n)},
              {0, first});
  }
}

}  // namespace breakeven::cuda
