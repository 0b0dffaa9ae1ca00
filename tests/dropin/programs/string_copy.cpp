// Calls an scopy that is not the BLAS's, and prints what it copied.
#include "../mocks/strings.hpp"

#include <iostream>
#include <string>

int main() {
  const std::string from = "hello world";
  std::string to = "[---------";
  const int from_start = 0;
  const int to_start = 1;
  int count = 0;
  scopy_(from.data(), &from_start, to.data(), &to_start, &count, from.size(), to.size());
  std::cout << to << "]\n";
  return count == 9 ? 0 : 1;
}
