// A library that could pin memory through CUDA. It is loaded, but never called.
#include <cstddef>

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int cudaHostRegister(void* data, std::size_t bytes, unsigned flags);

extern "C" int pin(void* data, std::size_t bytes) { return cudaHostRegister(data, bytes, 0); }
