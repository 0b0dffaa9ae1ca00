#pragma once

#include <string>

// What the code that a program has loaded may go on to do.
namespace breakeven::system {

/// The file of a loaded object that can pin ordinary memory through CUDA, or give it to a kernel;
/// empty if there is none. CUDA's libraries and our back end, which do neither unasked, are passed
/// over. It goes by the names of those functions, since the driver cannot list what it has pinned.
std::string user_of_cuda();

/// The file of a loaded object that can open a userfaultfd; empty if there is none. It goes by the
/// number of the request that every userfaultfd begins with, which x86 code holds in one piece.
std::string user_of_userfaultfd();

/// That request, UFFDIO_API. Code that reads it from here is not found by the search.
unsigned long userfaultfd_handshake();

}  // namespace breakeven::system
