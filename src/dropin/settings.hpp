#pragma once

#include <breakeven/options.hpp>

#include <atomic>
#include <cstdint>

namespace breakeven::dropin {

/// What the program has asked for through dropin.h. The drop-in keeps it and passes it with each
/// call, so it needs no lock and outlives a fork.
struct alignas(2) Settings {
  /// `off` is the Python package's after uninstall(): `cpu`, with every bit the library's own.
  enum class Choice : std::uint8_t { automatic, cpu, gpu, as_configured, off };

  Choice choice = Choice::as_configured;
  bool counts_every_call = false;

  [[nodiscard]] Mode mode(Mode configured) const {
    return choice == Choice::as_configured ? configured
           : choice == Choice::off         ? Mode::cpu
                                           : static_cast<Mode>(choice);
  }

  static constexpr std::size_t count = 10;

  /// A different one below `count` for each value.
  [[nodiscard]] std::size_t index() const {
    return 2 * static_cast<std::size_t>(choice) + (counts_every_call ? 1 : 0);
  }
};

/// Returns them as they were.
template <class Edit>
Settings edit_settings(std::atomic<Settings>& settings, const Edit& edit) {
  Settings before = settings;
  Settings after;
  do {
    after = before;
    edit(after);
  } while (!settings.compare_exchange_weak(before, after));
  return before;
}

inline Settings::Choice exchange_choice(std::atomic<Settings>& settings, Settings::Choice choice) {
  return edit_settings(settings, [&](Settings& edited) { edited.choice = choice; }).choice;
}

static_assert(std::atomic<Settings>::is_always_lock_free);
static_assert(static_cast<Mode>(Settings::Choice::cpu) == Mode::cpu &&
              static_cast<Mode>(Settings::Choice::gpu) == Mode::gpu);

}  // namespace breakeven::dropin
