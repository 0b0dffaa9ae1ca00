#include "strings.hpp"

#include <algorithm>

void scopy_(const char* from, const int* from_start, char* to, const int* to_start, int* count,
            std::size_t from_length, std::size_t to_length) {
  *count = static_cast<int>(std::min(from_length - *from_start, to_length - *to_start));
  std::copy_n(from + *from_start, *count, to + *to_start);
}
