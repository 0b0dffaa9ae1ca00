#include <array>
#include <numeric>
#include <tuple>

extern "C" void dqrls_(int*, int*, int*, int*, int*, int*, int*, int*, int*, int*, int*, int*, int*,
                       int*);

int main() {
  std::array<int, 14> values{};
  std::iota(values.begin(), values.end(), 1);
  std::apply([](auto&... each) { dqrls_(&each...); }, values);
}
