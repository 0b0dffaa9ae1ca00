// R's dqrls_ and dqrdc2_. Other libraries have a dqrls_ of their own, with other arguments and more
// of them, so these take any number and read only those of R's.
#include "dropin/entry.hpp"
#include "dropin/objects.hpp"

#include <dlfcn.h>

#include <cstdarg>

namespace breakeven::dropin {
namespace {

using Words = std::array<Word, most_arguments>;

/// dqrdc2 is R's own variant of LINPACK's dqrdc.
bool is_from_r(const Library& library) {
  static constinit std::atomic<const Library*> known{nullptr};
  if (known != &library) {
    if (library.code.contains(foreign_symbol(library.id.handle, "dqrdc2_"))) {
      known = &library;
      return true;
    }
    dlerror();  // The program must not find our failed look-up there.
    return false;
  }
  return true;
}

template <Routine R>
void enter_linpack(Symbol& symbol, const void* caller, Word first, std::va_list more) {
  Words words{first};
  std::generate(words.begin() + 1, words.end(), [&] { return va_arg(more, Word); });
  if (const Binding& binding = binding_for(symbol, caller); !is_from_r(*binding.library)) {
    std::apply([&](auto... all) { forward(binding.function, std::index_sequence<>{}, all...); },
               words);
    return;
  }
  [&]<std::size_t... I>(std::index_sequence<I...>) {
    Entrance<Interface::fortran, R, ScalarType::d>::enter(symbol, caller, words[I]...);
  }
  (std::make_index_sequence<describe(R).arguments.size()>{});
}

}  // namespace
}  // namespace breakeven::dropin

#define LINPACK_SYMBOL(routine)                                          \
  extern "C" BREAKEVEN_API void d##routine##_(void* first, ...) {        \
    static constinit breakeven::dropin::Symbol symbol{"d" #routine "_"}; \
    std::va_list more;                                                   \
    va_start(more, first);                                               \
    breakeven::dropin::enter_linpack<breakeven::Routine::routine>(       \
        symbol, __builtin_return_address(0), first, more);               \
    va_end(more);                                                        \
  }

LINPACK_SYMBOL(qrls)
LINPACK_SYMBOL(qrdc2)
