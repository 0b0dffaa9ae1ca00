#pragma once

#include "dropin/arguments.hpp"
#include "dropin/core.hpp"
#include "dropin/libraries.hpp"
#include "dropin/narrowing.hpp"
#include "routines/keeping.hpp"

#include <limits>

namespace breakeven::dropin {

/// A pointer or a by-value integer of either width: each takes one register or stack slot, and is
/// passed on as it came.
using Word = void*;

/// Above 0 beneath a routed call, a probe, a redo or a simulated kernel.
inline constinit thread_local int depth = 0;

template <class Counter>
class Raised {
 public:
  explicit Raised(Counter& counter) : counter_(counter) { ++counter_; }
  Raised(const Raised&) = delete;
  Raised& operator=(const Raised&) = delete;
  ~Raised() { --counter_; }

 private:
  Counter& counter_;
};

/// Whether a call is part of another that has been routed, and so belongs where that one runs.
bool is_nested(const void* caller);

/// Whether a call is too small to be worth showing to the router.
inline bool is_bypassed(Library& library, Family family, double work) {
  const Settings settings = current_settings.load(std::memory_order_relaxed);
  return work <= library.bypass_flops(settings, family).load(std::memory_order_relaxed);
}

inline bool is_bypassed(Library& library, const Call& call) {
  return is_bypassed(library, family_of(call), screened_flops(call));
}

/// LAPACK calls other routines, which must stay on the host if it does. They need not be told so if
/// it is far too small for any device, and was bypassed for its size: not because it is turned off.
inline bool is_tiny(Library& library, Family family, double work) {
  constexpr double most_flops = 1e4;
  return work <= most_flops && is_bypassed(library, family, most_flops) &&
         !is_bypassed(library, family, std::numeric_limits<double>::max());
}

/// Reads, routes and finishes a call. False, with nothing done, if it must go to the caller's
/// library as it is.
bool try_route(const Binding& binding, const CallerArguments& arguments, OwnCall own_call);

template <std::size_t Flag>
inline constexpr std::size_t hidden_length = 1;

/// Calls the library's function. Fortran gets a length of 1 for each flag: the caller may have
/// passed none, so its own are never read.
template <std::size_t... I, class... Values>
[[gnu::always_inline]] inline void forward(void* function, std::index_sequence<I...> /*flags*/,
                                           Values... values) {
  reinterpret_cast<void (*)(Values..., decltype(I)...)>(function)(values..., hidden_length<I>...);
}

/// The symbols of one routine, type and interface.
template <Interface In, Routine R, ScalarType S>
class Entrance {
 public:
  /// The body of each. When it forwards a call, no object with a destructor is alive: the library's
  /// xerbla may longjmp or throw.
  template <class... Values>
  static void enter(Symbol& symbol, const void* caller, Values... values) {
    const Binding& binding = binding_for(symbol, caller);
    Library& library = *binding.library;
    if (library.understood) {
      if (!is_small(library, values...) && route(binding, caller, values...)) {
        return;
      }
    } else if (binding.narrows) {
      return narrow(symbol, binding.function, values...);
    }
    forward(binding.function, flags, values...);
  }

  /// One copy of that for all of a routine's doors.
  template <class... Values>
  [[gnu::noinline]] static void enter_by_door(Symbol& symbol, const void* caller,
                                              Values... values) {
    enter(symbol, caller, values...);
  }

 private:
  static constexpr const RoutineSpec& spec = describe(R);
  static constexpr bool is_fortran = In == Interface::fortran;
  static constexpr std::make_index_sequence<is_fortran ? flag_count(spec.arguments) : 0> flags{};

  template <class Value>
  static const void* address_of(Argument argument, const Value& value) {
    if constexpr (std::is_pointer_v<Value>) {
      return is_by_value(argument, S) ? static_cast<const void*>(&value) : value;
    } else {
      return &value;
    }
  }

  /// CBLAS's by-value arguments must outlive the result.
  template <class First, class... Rest>
  static CallerArguments locate(bool wide, const First& first, const Rest&... rest) {
    if constexpr (is_fortran) {
      return {In, {R, S}, wide, nullptr, host::FortranWords(first, rest...)};
    } else {
      CallerArguments arguments{In, {R, S}, wide, &first, host::FortranWords()};
      std::size_t next = 0;
      (arguments.addresses.push(address_of(spec.arguments[next++], rest)), ...);
      return arguments;
    }
  }

  template <std::size_t Position, class Value>
  static void read_if_costly(Call& call, bool wide, const Value& value) {
    if constexpr (is_fortran || Position > 0) {
      constexpr Argument argument = spec.arguments[Position - (is_fortran ? 0 : 1)];
      if constexpr (argument.role == Role::size) {
        const auto number = reinterpret_cast<std::intptr_t>(value);
        call.*size_member(argument.slot) = is_fortran ? load_integer(value, wide)
                                           : wide     ? number
                                                      : static_cast<std::int32_t>(number);
      } else if constexpr (argument.role == Role::side) {
        const bool is_left =
            is_fortran
                ? (*static_cast<const char*>(value) & ~0x20) == 'L'
                : static_cast<std::int32_t>(reinterpret_cast<std::intptr_t>(value)) == cblas_left;
        call.from = is_left ? From::left : From::right;
      }
    }
  }

  /// Whether a call can pass unread but for its flops. They are inlined, so that no Call is made:
  /// filling one would be most of what a small call pays for the drop-in.
  template <class... Values>
  [[gnu::flatten]] static bool is_small(Library& library, Values... values) {
    Call call;
    [&]<std::size_t... I>(std::index_sequence<I...>) {
      (read_if_costly<I>(call, library.wide, values), ...);
    }
    (std::index_sequence_for<Values...>{});
    constexpr auto real_flops = &spec.flops;
    const double work = flops_in(S, real_flops(call));
    if constexpr (spec.is_lapack()) {
      return is_tiny(library, {R, S}, work);
    }
    constexpr auto access = &spec.accesses;
    return is_bypassed(library, {R, S}, screened_flops(work, access(call), S));
  }

  template <class... Values>
  [[gnu::noinline]] static bool route(const Binding& binding, const void* caller,
                                      Values... values) {
    if (is_nested(caller)) {
      return false;
    }
    const CallerArguments arguments = locate(binding.library->wide, values...);
    const auto own_call = [&]() -> Index {
      forward(binding.function, flags, values...);
      return spec.arguments.contains(specs::info) ? arguments.integer(specs::info) : 0;
    };
    return try_route(binding, arguments, OwnCall::of(own_call));
  }

  template <class... Values>
  [[gnu::cold, gnu::noinline]] static void narrow(const Symbol& symbol, void* function,
                                                  Values... values) {
    const CallerArguments arguments = locate(true, values...);
    require_narrow(symbol, arguments);
    if constexpr (spec.is_lapack()) {
      call_and_widen(function, arguments);
    } else {
      forward(function, flags, values...);
    }
  }
};

}  // namespace breakeven::dropin
