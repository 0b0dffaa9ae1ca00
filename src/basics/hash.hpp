#pragma once

#include <bit>
#include <cstdint>
#include <string_view>

namespace breakeven {

/// FNV-1a. Unlike std::hash it is the same in every build, so it may name what is saved.
class Hash {
 public:
  constexpr Hash& add(std::string_view text) {
    for (const char byte : text) {
      add_byte(static_cast<unsigned char>(byte));
    }
    return add(std::uint64_t{text.size()});
  }

  constexpr Hash& add(std::uint64_t word) {
    for (unsigned shift = 0; shift < 64; shift += 8) {
      add_byte(word >> shift & 0xffU);
    }
    return *this;
  }

  constexpr Hash& add(double real) { return add(std::bit_cast<std::uint64_t>(real)); }

  [[nodiscard]] constexpr std::uint64_t value() const { return value_; }

 private:
  constexpr void add_byte(std::uint64_t byte) { value_ = (value_ ^ byte) * 0x100000001b3U; }

  std::uint64_t value_ = 0xcbf29ce484222325U;
};

}  // namespace breakeven
