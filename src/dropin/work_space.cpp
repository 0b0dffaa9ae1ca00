#include "dropin/work_space.hpp"

namespace breakeven::dropin {

using specs::length;
using specs::work;

bool covers(const CallerArguments& arguments, const WorkSpace& wanted) {
  const auto holds = [&](Slot slot, double least) {
    const void* given = arguments.address(length(slot));
    return given == nullptr || static_cast<double>(load_integer(given, arguments.wide)) >= least;
  };
  return holds(Slot::scalars, wanted.scalars) && holds(Slot::reals, wanted.reals) &&
         holds(Slot::integers, wanted.integers);
}

bool is_query(const CallerArguments& arguments) { return !covers(arguments, {}); }

WorkSpace query_work_space(const CallerArguments& arguments, void* function) {
  const Index asking = -1;
  Index info = 0;
  CallerArguments query = arguments;
  query.addresses.replace(query.position(specs::info), &info);
  for (const Slot slot : {Slot::scalars, Slot::reals, Slot::integers}) {
    if (query.has(length(slot))) {
      query.addresses.replace(query.position(length(slot)), &asking);
    }
  }
  query.pass_to(function);
  const auto answer = [&](Slot slot) -> double {
    if (!query.has(length(slot))) {
      return 0;
    }
    return slot == Slot::integers ? static_cast<double>(query.integer(work(slot)))
                                  : query.real_at(query.address(work(slot)));
  };
  return {answer(Slot::scalars), answer(Slot::reals), answer(Slot::integers)};
}

}  // namespace breakeven::dropin
