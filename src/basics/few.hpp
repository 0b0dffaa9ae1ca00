#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>

// Fields for tables that are written out at compile time. Neither type has a default, so a row that
// leaves one out does not compile.
namespace breakeven {

template <class T>
class Given {
 public:
  constexpr Given(T value) : value_(value) {}
  constexpr operator T() const { return value_; }

 private:
  T value_;
};

/// A list of up to `Most` items. An empty one must be asked for by name.
template <class T, std::size_t Most>
class Few {
 public:
  template <std::convertible_to<T>... More>
  constexpr Few(T first, More... more) : items_{first, more...}, count_(1 + sizeof...(more)) {}

  static constexpr Few none() {
    Few list{T{}};
    list.count_ = 0;
    return list;
  }

  [[nodiscard]] constexpr const T* begin() const { return items_.data(); }
  [[nodiscard]] constexpr const T* end() const { return items_.data() + count_; }
  [[nodiscard]] constexpr std::size_t size() const { return count_; }
  [[nodiscard]] constexpr bool empty() const { return count_ == 0; }
  constexpr const T& operator[](std::size_t i) const { return items_[i]; }

  [[nodiscard]] constexpr bool contains(const T& item) const {
    return std::find(begin(), end(), item) != end();
  }

 private:
  std::array<T, Most> items_;
  std::size_t count_;
};

}  // namespace breakeven
