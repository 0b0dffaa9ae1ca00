#include "dropin/narrowing.hpp"

#include "dropin/decode.hpp"

#include <cstring>
#include <utility>

namespace breakeven::dropin {
namespace {

/// Spreads `count` 32-bit integers over the 64-bit array whose start they are in.
void widen(void* address, Index count) {
  for (Index i = count - 1; i >= 0; --i) {
    std::int32_t narrow = 0;
    std::memcpy(&narrow, static_cast<std::int32_t*>(address) + i, sizeof narrow);
    const Index wide = narrow;
    std::memcpy(static_cast<Index*>(address) + i, &wide, sizeof wide);
  }
}

/// The sizes, leading dimensions and lengths of work space, with zeros for the other arguments.
std::array<Index, most_arguments> lengths_of(const CallerArguments& arguments) {
  std::array<Index, most_arguments> lengths{};
  std::ranges::transform(
      describe(arguments.family.routine).arguments, lengths.begin(), [&](Argument argument) {
        const Role role = argument.role;
        const bool is_length = role == Role::size || role == Role::block || role == Role::ld ||
                               role == Role::work_length;
        return is_length && arguments.has(argument) ? arguments.integer(argument) : 0;
      });
  return lengths;
}

}  // namespace

void require_narrow(const Symbol& symbol, std::initializer_list<Index> integers) {
  if (!std::ranges::all_of(integers, std::in_range<std::int32_t, Index>)) {
    fail_lookup(symbol, ", and this call is too large for the 32-bit library that stands in");
  }
}

void require_narrow(const Symbol& symbol, const CallerArguments& arguments) {
  for (const Index length : lengths_of(arguments)) {
    require_narrow(symbol, {length});
  }
}

void call_and_widen(void* function, const CallerArguments& arguments) {
  const bool is_query = std::ranges::min(lengths_of(arguments)) < 0;
  const Call call = is_query ? Call{} : decode(arguments).value_or(Call{});
  const RoutineSpec& spec = describe(arguments.family.routine);
  auto* const pivots = static_cast<Index*>(arguments.address(specs::pivots));
  Index pivot_count = 0;
  if (pivots != nullptr && !is_query) {
    const bool is_by_rows = arguments.has(specs::size(Slot::m)) && spec.has(Trait::lu);
    const Argument rows = specs::size(is_by_rows ? Slot::m : Slot::n);
    pivot_count = std::min(arguments.integer(rows), arguments.integer(specs::size(Slot::n)));
  }
  CallerArguments narrowed = arguments;
  std::vector<std::int32_t> narrow_pivots;
  if (pivot_count > 0) {
    narrow_pivots.assign(pivots, pivots + pivot_count);
    narrowed.addresses.replace(arguments.position(specs::pivots), narrow_pivots.data());
  }
  narrowed.pass_to(function);
  widen(arguments.address(specs::info), 1);
  if (arguments.integer(specs::info) < 0) {
    return;
  }
  if (writes_pivots(spec)) {
    std::ranges::copy(narrow_pivots, pivots);
  }
  if (arguments.has(specs::ilo) && !is_query) {
    widen(arguments.address(specs::ilo), 1);
    widen(arguments.address(specs::ihi), 1);
  }
  if (void* integers = arguments.address(specs::work(Slot::integers));
      integers != nullptr && !arguments.has(specs::ifail)) {
    widen(integers, 1);
  }
  if (arguments.has(specs::count) && !is_query) {
    widen(arguments.address(specs::count), 1);
    if (gives_failures(call)) {
      widen(arguments.address(specs::ifail), arguments.integer(specs::count));
    }
    if (gives_supports(call, arguments.integer(specs::count))) {
      widen(arguments.address(specs::isuppz), 2 * call.n);
    }
  }
}

}  // namespace breakeven::dropin
