#pragma once

#include "basics/formatted.hpp"

#include <cmath>
#include <string>

namespace breakeven {

/// Three significant digits, or all the digits before the point if there are more.
inline std::string rounded(double value) {
  const double size = std::abs(value);
  return formatted("{:.{}f}", value, size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2);
}

/// "1 core" or "2 cores".
inline std::string counted(long long count, std::string_view noun) {
  return formatted("{} {}{}", count, noun, count == 1 ? "" : "s");
}

inline std::string format_seconds(double seconds) {
  const double size = std::abs(seconds);
  return size >= 1      ? rounded(seconds) + " s"
         : size >= 1e-3 ? rounded(seconds * 1e3) + " ms"
                        : rounded(seconds * 1e6) + " us";
}

inline std::string format_bytes(double bytes) {
  return bytes >= 0x1p30   ? rounded(bytes / 0x1p30) + " GiB"
         : bytes >= 0x1p20 ? rounded(bytes / 0x1p20) + " MiB"
                           : rounded(bytes / 0x1p10) + " KiB";
}

}  // namespace breakeven
