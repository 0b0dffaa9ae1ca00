#pragma once

#include <string>

namespace breakeven::system {

/// The file of a loaded object that can pin ordinary memory through CUDA, or give it to a kernel;
/// empty if there is none. CUDA's libraries and our back end, which do neither unasked, are passed
/// over. It goes by the names of those functions, since the driver cannot list what it has pinned.
std::string user_of_cuda();

}  // namespace breakeven::system
