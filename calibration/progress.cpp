#include "calibration/progress.hpp"

#include "basics/formatted.hpp"

#include <unistd.h>

#include <cstdio>

namespace breakeven::calibration {
namespace {

constexpr const char* clear_line = "\r\033[K";

}  // namespace

Progress::Progress() : is_terminal_(isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
  if (is_terminal_) {
    static_cast<void>(std::fputs(clear_line, stderr));
  }
}

decltype(CalibrationOptions::progress) Progress::callback() const {
  if (!is_terminal_) {
    return {};
  }
  return [](std::string_view step, double done) {
    constexpr std::size_t width = 20;
    const std::string bar(static_cast<std::size_t>(done * width), '#');
    const std::string line =
        formatted("{}[{:<{}}] {:3.0f}% {}", clear_line, bar, width, 100 * done, step);
    static_cast<void>(std::fputs(line.c_str(), stderr));
  };
}

}  // namespace breakeven::calibration
