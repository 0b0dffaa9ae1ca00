#pragma once

#include "dropin/bridge.hpp"
#include "dropin/unloading.hpp"

#include <array>
#include <atomic>
#include <cstdint>

// The drop-in keeps everything in lists that only grow, and takes no lock, so that a fork or a
// longjmp at any moment leaves it usable.
namespace breakeven::dropin {

template <class Node>
void push(std::atomic<Node*>& head, std::remove_const_t<Node>* node) {
  node->next = head.load();
  while (!head.compare_exchange_weak(node->next, node)) {
  }
}

struct AddressRange {
  std::uintptr_t begin = 0;
  std::uintptr_t end = UINTPTR_MAX;

  [[nodiscard]] bool contains(const void* address) const {
    return reinterpret_cast<std::uintptr_t>(address) - begin < end - begin;
  }
  [[nodiscard]] const void* first() const {
    return reinterpret_cast<const void*>(begin);  // NOLINT(performance-no-int-to-ptr)
  }
  bool operator==(const AddressRange&) const = default;
};

/// A library that intercepted calls would have reached.
struct Library {
  LibraryId id;
  AddressRange code;
  /// Whether the width of its integers is known. If not, its calls pass through unread.
  bool understood = false;
  bool wide = false;
  /// Whether it is a BLAS itself, and does not merely link one.
  bool is_blas = false;
  /// Routed calls in progress that it may be running.
  std::atomic<int> busy{0};
  /// Each of the settings has its own, so that no call in progress can undo a change of them.
  std::array<std::atomic<double>, Settings::count * family_count> thresholds{};
  Library* next = nullptr;

  /// See Outcome. Negative until the router has been asked.
  [[nodiscard]] std::atomic<double>& bypass_flops(Settings settings, Family family) {
    return thresholds[settings.index() * family_count + family.index()];
  }
};

/// Where calls of one symbol from some callers would have gone.
struct Binding {
  AddressRange callers{};
  void* function = nullptr;
  Library* library = nullptr;
  /// The name promises 64-bit integers, but the function is a 32-bit library's.
  bool narrows = false;
  /// The last unloading_epoch in which `callers` are known to be the same code.
  mutable std::atomic<std::uint64_t> epoch{UINT64_MAX};
  const Binding* next = nullptr;
};

/// One exported name, or one of doors.hpp's entrances.
struct Symbol {
  const char* name = nullptr;
  std::size_t naming = 0;
  std::atomic<const Binding*> bindings{nullptr};
  /// A door's one function, for every caller. Null for an exported name.
  std::atomic<void*> definition{nullptr};
};

/// Finds the definition that `caller` would have reached, and remembers it. If there is none,
/// the same routine under another naming serves. Failing that too, it ends the process as the
/// dynamic linker would have.
const Binding& bind(Symbol& symbol, const void* caller);

/// As Takeover's.
Library* library_behind(const char* module, const char* routine);

/// Ends the process as the dynamic linker does for a missing symbol.
[[noreturn]] void fail_lookup(const Symbol& symbol, const char* detail);

[[gnu::always_inline]] inline const Binding& binding_for(Symbol& symbol, const void* caller) {
  for (const Binding* binding = symbol.bindings.load(std::memory_order_acquire); binding != nullptr;
       binding = binding->next) {
    if (binding->callers.contains(caller) && binding->epoch.load(std::memory_order_relaxed) >=
                                                 unloading_epoch.load(std::memory_order_relaxed)) {
      return *binding;
    }
  }
  return bind(symbol, caller);
}

/// Whether `caller` is in a library that is running a routed call: one of its worker threads.
bool is_beneath_routed_call(const void* caller);

}  // namespace breakeven::dropin
