#pragma once

#include "basics/made_once.hpp"

#include <map>
#include <mutex>

namespace breakeven::cuda {

/// A library's handle, which is passed on to the next user in the same context and never destroyed.
/// Destroying one waits for the whole card, and voids a graph that the program is capturing.
template <class Handle>
class Borrowed {
 public:
  using ContextId = unsigned long long;

  /// `create` is called only if there is none to spare.
  template <class Create>
  Borrowed(ContextId context, const Create& create) : entry_(take_spare(context)) {
    if (entry_.empty()) {
      entry_ = Entries{{context, Handle{}}}.extract(context);
      entry_.mapped() = create();
    }
  }

  Borrowed(const Borrowed&) = delete;
  Borrowed& operator=(const Borrowed&) = delete;

  ~Borrowed() {
    const std::lock_guard lock(spares().mutex);
    spares().entries.insert(std::move(entry_));
  }

  [[nodiscard]] Handle get() const { return entry_.mapped(); }

 private:
  using Entries = std::multimap<ContextId, Handle>;

  struct Spares {
    std::mutex mutex;
    Entries entries;
  };

  static Spares& spares() {
    return made_once([] { return Spares(); });
  }

  static typename Entries::node_type take_spare(ContextId context) {
    const std::lock_guard lock(spares().mutex);
    return spares().entries.extract(context);
  }

  /// With its place in the list, so that giving it back needs no memory.
  typename Entries::node_type entry_;
};

}  // namespace breakeven::cuda
