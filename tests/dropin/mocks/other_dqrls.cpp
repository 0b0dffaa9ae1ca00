// A library with a dqrls_ that is not R's, and takes one argument more.
#include <cstdio>
#include <initializer_list>

extern "C" void dqrls_(const int* a, const int* b, const int* c, const int* d, const int* e,
                       const int* f, const int* g, const int* h, const int* i, const int* j,
                       const int* k, const int* l, const int* m, const int* n) {
  for (const int* value : {a, b, c, d, e, f, g, h, i, j, k, l, m, n}) {
    std::printf("%d%c", *value, value == n ? '\n' : ' ');
  }
}
