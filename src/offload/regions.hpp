#pragma once

#include "routines/routines.hpp"

#include <vector>

// Parts of a level-3 call. Device steps and host recovery are both made of these.
namespace breakeven::offload {

/// A rectangle of a call's output.
struct Region {
  Range rows;
  Range cols;
};

/// The call that gives a region of a gemm, or some of the independent columns (from the left)
/// or rows (from the right) of a symm, hemm, trmm or trsm.
Call restricted(const Call& call, const Region& region);

/// The call that adds the terms `depth` of the inner dimension; only the first scales by beta.
Call restricted_depth(const Call& call, Range depth);

/// A symm, hemm, trmm or trsm with only this part of its square matrix's diagonal.
Call on_diagonal(const Call& call, Range part);

/// The gemm that adds to part `to` of its output what part `from` of b contributes.
Call off_diagonal(const Call& call, Range to, Range from);

/// Whether a triangular routine must commit its columns from the last to the first, so that the
/// remaining ones never depend on one that has been overwritten.
bool commits_backward(const Call& call);

/// Calls that compute `region` and write nothing else. A region of a triangle lies off the
/// diagonal, or holds the diagonal element of each of its columns. From the right, its columns
/// are those that remain after some have been committed in order.
std::vector<Call> calls_for(const Call& call, const Region& region);

}  // namespace breakeven::offload
