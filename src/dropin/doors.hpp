#pragma once

#include "dropin/entry.hpp"

#include <span>
#include <string_view>

// A door is an entrance to a routine that has no exported name, and stands in front of one function
// of one library. It serves the callers that preloading cannot reach, or could reach only by taking
// a name such as `dgemm`, which may as well be a program's own function or variable.
namespace breakeven::dropin {

/// The door in front of a library's `function`, which it defines as `name`: "dgemm_", "DGEMM",
/// "dgemm_64" or the like. It is `function` itself if that is not routed, or no door is left. The
/// library is not called until the door is.
void* door_to(const char* name, void* function);

/// Whether `name` is one that door_to() knows.
bool has_doors(const char* name);

/// The position of the symbol that stands for `function`, or of a free one that now does; the
/// number of symbols if there is neither.
std::size_t claim(std::span<Symbol> symbols, const char* routine, std::size_t naming,
                  void* function);

/// The doors of a Fortran routine of `Arity` arguments. Each calls `Body::enter_by_door`.
template <class Body, std::size_t Arity, class = std::make_index_sequence<Arity>>
class Doors;

template <class Body, std::size_t Arity, std::size_t... Position>
class Doors<Body, Arity, std::index_sequence<Position...>> {
 public:
  /// As door_to(). `naming` is an index into host::namings.
  static void* open(const char* routine, std::size_t naming, void* function) {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      const std::array choices{reinterpret_cast<void*>(&door<I>)..., function};
      return choices[claim(symbols, routine, naming, function)];
    }
    (std::make_index_sequence<count>{});
  }

 private:
  /// Enough for Julia with its own OpenBLAS and then MKL, which has two files and two widths.
  static constexpr std::size_t count = 6;

  template <std::size_t>
  using WordAt = Word;

  template <std::size_t I>
  static void door(WordAt<Position>... words) {
    Body::enter_by_door(symbols[I], __builtin_return_address(0), words...);
  }

  static inline constinit std::array<Symbol, count> symbols{};
};

struct NamedDoors {
  /// As "dgemm".
  const char* routine;
  void* (*open)(const char* routine, std::size_t naming, void* function);
};

/// Those of every exported routine, which symbol_writer.cpp lists.
extern const std::span<const NamedDoors> routine_doors;

/// Those of MKL's ?gemm_batch and ?gemm_batch_strided.
extern const std::span<const NamedDoors> batch_doors;

}  // namespace breakeven::dropin
