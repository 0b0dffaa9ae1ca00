#pragma once

#include "routines/argument.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace breakeven::host {

/// The arguments of a Fortran call. Each is an address or a string length: one machine word.
class FortranWords {
 public:
  template <class... Pointees>
  explicit FortranWords(Pointees*... addresses) {
    (push(addresses), ...);
  }

  void push(const void* address) { words_[count_++] = reinterpret_cast<std::uintptr_t>(address); }

  [[nodiscard]] void* operator[](std::size_t i) const {
    return reinterpret_cast<void*>(words_[i]);  // NOLINT(performance-no-int-to-ptr)
  }

  void replace(std::size_t i, const void* address) {
    words_[i] = reinterpret_cast<std::uintptr_t>(address);
  }

  /// Calls `function`, with a hidden length of 1 for each of its `flags`.
  void call(void* function, std::size_t flags) const;

 private:
  /// With the lengths of hegvx's three flags. geevx has four, but passes one argument fewer.
  static constexpr std::size_t most = most_arguments + 3;

  using Words = std::array<std::uintptr_t, most>;
  using Invoker = void (*)(void*, const Words&);

  template <std::size_t... I>
  static void invoke(void* function, const Words& words, std::index_sequence<I...> /*indices*/) {
    reinterpret_cast<void (*)(decltype(I, std::uintptr_t{})...)>(function)(words[I]...);
  }

  template <std::size_t... Count>
  static constexpr std::array<Invoker, most + 1> make_invokers(
      std::index_sequence<Count...> /*counts*/) {
    return {[](void* f, const Words& w) { invoke(f, w, std::make_index_sequence<Count>{}); }...};
  }

  Words words_{};
  std::size_t count_ = 0;
};

inline void FortranWords::call(void* function, std::size_t flags) const {
  static constexpr auto invokers = make_invokers(std::make_index_sequence<most + 1>{});
  Words words = words_;
  for (std::size_t flag = 0; flag < flags; ++flag) {
    words[count_ + flag] = 1;
  }
  invokers[count_ + flags](function, words);
}

}  // namespace breakeven::host
