#include "basics/formatted.hpp"
#include "basics/lower_case.hpp"
#include "cli/commands.hpp"
#include "cli/measuring.hpp"
#include "cli/profile_choice.hpp"
#include "routines/family.hpp"

#include <algorithm>
#include <iostream>

namespace breakeven::cli {
namespace {

/// The functions of the C++ API, NumPy and SciPy, and the routines that serve them.
constexpr std::array<std::pair<std::string_view, std::string_view>, 15> aliases{{
    {"least_squares", "gels"},
    {"eigh", "syevd"},
    {"eigenvalues", "syevd_values"},
    {"svd", "gesdd"},
    {"singular_values", "gesdd_values"},
    {"matmul", "gemm"},
    {"lu", "getrf"},
    {"cholesky", "potrf"},
    {"inv", "solve_lu"},
    {"lstsq", "gelsd"},
    {"eigvalsh", "syevd_values"},
    {"eig", "geev"},
    {"eigvals", "geev_values"},
    {"svdvals", "gesdd_values"},
    {"cdist", "distances"},
}};

/// The names that a family answers to, without the letter of its type.
bool is_called(Family family, std::string_view name) {
  const std::string routine = family.untyped_name();
  return name == std::string_view(family.name()).substr(1) ||
         std::ranges::count(aliases, std::pair{name, std::string_view(routine)}) > 0;
}

Family family_named(const ExplainArguments& arguments) {
  std::string name = lower_case(arguments.routine);
  if (name.ends_with("solve")) {
    name += arguments.positive_definite ? "_cholesky" : "_lu";
  }
  // A bare name is FP64: real, unless the routine is only complex.
  for (const std::string& candidate : {name, "d" + name, "z" + name}) {
    for (const Family family : all_families()) {
      if (candidate.starts_with(letter(family.scalar)) && is_called(family, candidate.substr(1))) {
        return family;
      }
    }
  }
  std::string names = "solve";
  for (const auto& alias : aliases) {
    names.append(", ").append(alias.first);
  }
  for (const Family family : all_families()) {
    if (family.scalar ==
        (describe(family.routine).has(Trait::real) ? ScalarType::d : ScalarType::z)) {
      names.append(", ").append(family.untyped_name());
    }
  }
  throw InvalidArgument(
      formatted("no routine is called '{}'; there are {}", arguments.routine, names));
}

Query query_of(const ExplainArguments& arguments) {
  const Family family = family_named(arguments);
  const RoutineSpec& routine = describe(family.routine);
  const std::string_view names = sizes_of(family.call());
  std::vector<Index> sizes = arguments.sizes;
  const bool has_one_column = (routine.has(Trait::solves) || usually_has_one_column(routine)) &&
                              names.ends_with('k') &&
                              !lower_case(arguments.routine).ends_with("inv");
  if (sizes.size() == 1) {
    sizes.resize(names.size() - (has_one_column ? 1 : 0), sizes[0]);
  }
  if (has_one_column && sizes.size() + 1 == names.size()) {
    sizes.push_back(1);
  }
  // Its k terms are the rows of a data matrix.
  if (is_weighted(family.call())) {
    std::ranges::reverse(sizes);
  }
  if (sizes.size() != names.size()) {
    throw InvalidArgument(formatted("{} takes {} sizes ({}), but {} were given", arguments.routine,
                                    names.size(), names, sizes.size()));
  }
  Call call;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    call.*size_member(names[i]) = sizes[i];
  }
  return {family.name(),
          call.m,
          call.n,
          call.k,
          arguments.accumulates,
          arguments.pinned,
          arguments.from_right ? From::right : From::left,
          arguments.batch,
          arguments.uses};
}

Report local_report(const Query& query) {
  Context ctx(options_without_calibration());
  static_cast<void>(ctx.report().explain(query));  // Refuses bad sizes before any measuring.
  if (Options::from_environment().calibrate != Calibrate::never) {
    calibrate_missing(ctx, {query.routine});
  }
  return ctx.report();
}

}  // namespace

int explain(const ExplainArguments& arguments) {
  const Query query = query_of(arguments);
  const Report report = report_on(arguments.subject, blas_use_of(arguments.subject.traces),
                                  [&] { return local_report(query); });
  const Explanation explanation = report.explain(query);
  if (arguments.json) {
    std::cout << explanation.to_json() << '\n';
  } else {
    std::cout << explanation;
  }
  return 0;
}

}  // namespace breakeven::cli
