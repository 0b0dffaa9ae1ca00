#pragma once

#include "basics/formatted.hpp"

#include <string>
#include <string_view>

namespace breakeven::report {

/// HTML. Text gets into it only by being escaped, so no name can become a tag or an attribute.
class Markup {
 public:
  /// Appends `layout`, which must be a literal, with each `{}` replaced. Strings are escaped, and
  /// other Markup is not.
  template <std::size_t Size, class... Values>
  Markup& add(const char (&layout)[Size], const Values&... values) {
    html_ += formatted(fmt::runtime(layout), safe(values)...);
    return *this;
  }

  [[nodiscard]] const std::string& html() const { return html_; }
  [[nodiscard]] bool empty() const { return html_.empty(); }

 private:
  static double safe(double number) { return number; }
  static std::string safe(const Markup& markup) { return markup.html_; }
  static std::string safe(std::string_view text) {
    std::string escaped;
    for (const char letter : text) {
      if (std::string_view("&<>\"'").find(letter) != std::string_view::npos) {
        escaped += formatted("&#{};", static_cast<int>(letter));
      } else {
        escaped += static_cast<unsigned char>(letter) < ' ' ? '?' : letter;
      }
    }
    return escaped;
  }

  std::string html_;
};

/// A power of two in few letters: "512", "16K", "2M".
inline std::string short_count(double count) {
  const char* suffix = "";
  for (const char* next : {"K", "M", "G"}) {
    if (count >= 1024) {
      count /= 1024;
      suffix = next;
    }
  }
  return formatted("{:.4g}{}", count, suffix);
}

}  // namespace breakeven::report
