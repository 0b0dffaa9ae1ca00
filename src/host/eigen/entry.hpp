#pragma once

#include "entry_points.hpp"
#include "routines/call.hpp"

#include <breakeven/export.hpp>

/// The one symbol of an Eigen module. Runs gemm, getrf, getrs, potrf or potrs; returns `info`.
///
/// The module is built once for each instruction set. Everything else in it is local, so the
/// loader can never merge its Eigen or standard-library code with another build's or the user's.
extern "C" BREAKEVEN_API breakeven::Index BREAKEVEN_EIGEN_ENTRY(const breakeven::Call& call,
                                                                int threads);
