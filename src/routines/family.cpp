#include "routines/family.hpp"

#include "basics/formatted.hpp"
#include "basics/made_once.hpp"
#include "routines/methods.hpp"

#include <algorithm>
#include <cctype>

namespace breakeven {
namespace {

std::string_view form_suffix(Family family) { return family.values_only ? "_values" : ""; }

std::string typed_name(Family family) {
  const Names& names = describe(family.routine).names;
  return letter(family.scalar) +
         std::string(is_complex(family.scalar) ? names.complex : names.real);
}

bool matches(std::string_view word, Family family) {
  const RoutineSpec& spec = describe(family.routine);
  const std::string name = family.name();
  const std::string operation = family.operation();
  // Without a type's letter, the real name stands for the complex routine too.
  const bool is_lapack = spec.is_lapack() || spec.has(Trait::factors_items);
  return word == "all" || word == (is_lapack ? "lapack" : "blas") || word == name ||
         word == operation || word == name.substr(1) || word == operation.substr(1) ||
         word == family.untyped_name() || word == Family{family.routine}.operation().substr(1);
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

std::string Family::name() const { return typed_name(*this).append(form_suffix(*this)); }

std::string Family::untyped_name() const {
  return std::string(describe(routine).name()).append(form_suffix(*this));
}

std::string Family::operation() const {
  const std::string_view traced = describe(routine).names.traced;
  return traced.empty() ? typed_name(*this) : letter(scalar) + std::string(traced);
}

const std::vector<Family>& all_families() {
  return made_once([] {
    std::vector<Family> list;
    for (const RoutineSpec& spec : specs::table) {
      for (const bool values_only : {false, true}) {
        for (const ScalarType scalar : scalar_types) {
          if (!spec.has(is_complex(scalar) ? Trait::real : Trait::hermitian) &&
              (scalar == ScalarType::d || !spec.has(Trait::linpack)) &&
              (!values_only || spec.has(Trait::spectral))) {
            list.push_back({spec.routine, scalar, values_only});
          }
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

MethodSet parse_method_set(std::string_view list) {
  MethodSet set;
  for (const std::string& word : lower_case_words(list)) {
    const auto* found = std::ranges::find_if(
        specs::methods, [&](const MethodSpec& spec) { return name_of(spec.method) == word; });
    if (found == specs::methods.end()) {
      std::string rivals;
      for (const MethodSpec& spec : specs::methods) {
        if (std::ranges::any_of(specs::table, [&](const RoutineSpec& routine) {
              return routine.methods.size() > 1 && routine.methods.contains(spec.method);
            })) {
          rivals.append(rivals.empty() ? "" : ", ").append(name_of(spec.method));
        }
      }
      throw InvalidArgument(
          formatted("no method is called '{}'; the choices are {}", word, rivals));
    }
    set.set(static_cast<std::size_t>(found - specs::methods.begin()));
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
  Call call = family.call();
  call.m = call.n = n;
  call.k = usually_has_one_column(spec_of(call)) ? 1 : n;
  if (pipeline_of(call) == Pipeline::batch) {
    // Enough items to fill either side, in some tens of megabytes.
    call.batch = std::clamp<Index>((Index{1} << 22) / std::max<Index>(n * n, 1), 16, 1024);
  }
  return call;
}

}  // namespace breakeven
