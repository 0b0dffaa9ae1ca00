#include "dropin/doors.hpp"

namespace breakeven::dropin {
namespace {

/// A name without its decoration.
struct PlainName {
  explicit PlainName(std::string_view name) : routine(name) {
    // By these, MKL's LAPACKE and CBLAS call its Fortran routines.
    for (const std::string_view prefix : {"mkl_lapack__", "mkl_blas__"}) {
      routine.remove_prefix(routine.starts_with(prefix) ? prefix.size() : 0);
    }
    routine.remove_suffix(routine.ends_with('_') ? 1 : 0);
    if (constexpr std::string_view wide = "_64"; routine.ends_with(wide)) {
      routine.remove_suffix(wide.size());
      naming = 1;
    }
  }

  /// Null if it has none.
  [[nodiscard]] const NamedDoors* doors() const {
    // A library may import many thousands of names, and this spares nearly all of them the search.
    if (routine.find_first_of("sdczSDCZ") != 0) {
      return nullptr;
    }
    const auto is_same = [](char given, char lower) {
      return given == lower || (lower >= 'a' && given == lower - 'a' + 'A');
    };
    for (const std::span<const NamedDoors> list : {routine_doors, batch_doors}) {
      for (const NamedDoors& named : list) {
        if (std::ranges::equal(routine, std::string_view(named.routine), is_same)) {
          return &named;
        }
      }
    }
    return nullptr;
  }

  std::string_view routine;
  std::size_t naming = 0;
};

static_assert(host::namings[1].prefix.empty() && host::namings[1].suffix == "64_");

}  // namespace

bool has_doors(const char* name) { return PlainName(name).doors() != nullptr; }

void* door_to(const char* name, void* function) {
  const PlainName plain(name);
  const NamedDoors* doors = function == nullptr ? nullptr : plain.doors();
  return doors == nullptr ? function : doors->open(doors->routine, plain.naming, function);
}

std::size_t claim(std::span<Symbol> symbols, const char* routine, std::size_t naming,
                  void* function) {
  std::size_t position = 0;
  for (Symbol& symbol : symbols) {
    void* earlier = nullptr;
    if (symbol.definition.compare_exchange_strong(earlier, function)) {
      symbol.name = routine;
      symbol.naming = naming;
      break;
    }
    if (earlier == function && symbol.naming == naming) {
      break;
    }
    ++position;
  }
  return position;
}

}  // namespace breakeven::dropin
