// A back end of release 0.2, whose interface differs from today's.
#include <cstdlib>

extern "C" void* breakeven_backend_2() { std::abort(); }
