#include "routines/family.hpp"

#include "basics/formatted.hpp"
#include "basics/made_once.hpp"

#include <algorithm>
#include <cctype>

namespace breakeven {
namespace {

bool matches(std::string_view word, Family family) {
  const Description& routine = describe(family.routine);
  const std::string name = family.name();
  const std::string operation = family.operation();
  // Without a type's letter, the real name stands for the complex routine too.
  const bool is_lapack = routine.is_lapack() || family.routine == Routine::solve_batch;
  return word == "all" || word == (is_lapack ? "lapack" : "blas") || word == name ||
         word == operation || word == name.substr(1) || word == operation.substr(1) ||
         word == routine.name || word == Family{family.routine}.operation().substr(1);
}

bool names_copy(std::string_view word, ScalarType scalar) {
  return word == "copy" || word == letter(scalar) + std::string("copy");
}

std::vector<std::string> lower_case_words(std::string_view list) {
  std::vector<std::string> words(1);
  for (const unsigned char c : list) {
    if (c != ',' && std::isspace(c) == 0) {
      words.back() += static_cast<char>(std::tolower(c));
    } else {
      words.emplace_back();
    }
  }
  std::erase(words, "");
  return words;
}

/// A list of routines, taken apart. Its entries apply in order.
struct RoutineList {
  struct Entry {
    std::string name;
    bool removes = false;
  };

  std::vector<Entry> entries;

  explicit RoutineList(std::string_view text) {
    for (const std::string& word : lower_case_words(text)) {
      const bool removes = word.starts_with('-');
      entries.push_back({word.substr(removes ? 1 : 0), removes});
    }
  }

  [[nodiscard]] bool starts_from_everything() const {
    return entries.empty() || entries.front().removes;
  }
};

}  // namespace

std::string Family::name() const {
  const Description& description = describe(routine);
  const bool is_renamed = is_complex(scalar) && !description.complex_name.empty();
  return letter(scalar) + std::string(is_renamed ? description.complex_name : description.name);
}

std::string Family::operation() const {
  const Routine shown = routine == Routine::solve_lu         ? Routine::gesv
                        : routine == Routine::solve_cholesky ? Routine::posv
                                                             : routine;
  const std::string name = Family{shown, scalar}.name();
  return name.substr(0, name.find(Description::values_suffix));
}

const std::vector<Family>& all_families() {
  return made_once([] {
    std::vector<Family> list;
    for (std::size_t i = 0; i < routine_count; ++i) {
      const auto routine = static_cast<Routine>(i);
      for (const ScalarType scalar : scalar_types) {
        if (is_complex(scalar) || !describe(routine).complex_only) {
          list.push_back({routine, scalar});
        }
      }
    }
    return list;
  });
}

Family find_family(std::string_view name) {
  for (const Family family : all_families()) {
    if (family.name() == name) {
      return family;
    }
  }
  throw InvalidArgument(formatted("no routine is called '{}'", name));
}

FamilySet parse_family_set(std::string_view list) {
  const RoutineList routines(list);
  FamilySet set;
  if (routines.starts_from_everything()) {
    set.set();
  }
  for (const RoutineList::Entry& entry : routines.entries) {
    const std::string& name = entry.name;
    bool known =
        std::ranges::any_of(scalar_types, [&](auto type) { return names_copy(name, type); });
    for (const Family family : all_families()) {
      if (matches(name, family)) {
        set[family.index()] = !entry.removes;
        known = true;
      }
    }
    if (!known) {
      throw InvalidArgument(formatted("no routine is called '{}'", name));
    }
  }
  return set;
}

bool selects_copies(std::string_view list, ScalarType scalar) {
  const RoutineList routines(list);
  bool is_selected = routines.starts_from_everything();
  for (const auto& [name, removes] : routines.entries) {
    if (names_copy(name, scalar) || name == "blas" || name == "all") {
      is_selected = !removes;
    }
  }
  return is_selected;
}

Call square_call(Family family, Index n) {
  const Description& routine = describe(family.routine);
  const bool has_one_column = routine.does(factors) || routine.fits_least_squares() ||
                              family.routine == Routine::solve_batch;
  Call call{.routine = family.routine,
            .scalar = family.scalar,
            .m = n,
            .n = n,
            .k = has_one_column ? 1 : n};
  if (routine.pipeline == Pipeline::batch) {
    // Enough items to fill either side, in some tens of megabytes.
    call.batch = std::clamp<Index>((Index{1} << 22) / std::max<Index>(n * n, 1), 16, 1024);
  }
  return call;
}

}  // namespace breakeven
