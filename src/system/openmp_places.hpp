#pragma once

#include "system/affinity.hpp"

// An OpenMP runtime that binds its threads confines the main one to a single core as it loads. From
// then on only the runtime knows which CPUs the process was given.
namespace breakeven::system {

/// Whether the environment asks OpenMP to bind threads. Our own threads are not bound, and do not
/// ask.
bool does_openmp_bind();

/// The CPUs in the places of the program's OpenMP runtimes. Empty if they bind nothing.
Cpus openmp_places();

}  // namespace breakeven::system
