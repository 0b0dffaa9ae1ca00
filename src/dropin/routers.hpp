#pragma once

#include "dropin/bridge.hpp"
#include "dropin/shared_copies.hpp"
#include "engine/router.hpp"

#include <list>

namespace breakeven::dropin {

/// The process's shared engine, and a router for each library. Thread-safe.
class Routers {
 public:
  Routers();

  [[nodiscard]] engine::Engine& engine() { return *engine_; }
  [[nodiscard]] Mode mode(Settings settings) const { return settings.mode(engine_->options.mode); }

  [[nodiscard]] bool counts_every_call(Settings settings) const {
    return settings.counts_every_call || engine_->summary.is_on();
  }

  engine::Router& of(const LibraryId& library);

  /// Null unless a GPU is in use, whose calls leave the cores idle, and the options allow it.
  [[nodiscard]] SharedCopies* shared_copies(Settings settings, ScalarType scalar);

  /// One for each library that has a router, or if none has, for each that `loaded` finds. Two
  /// files of one BLAS count once.
  [[nodiscard]] std::vector<Report> reports(Settings settings, FindLibraries loaded);

 private:
  struct Entry {
    Entry(const LibraryId& id, engine::Engine& engine);

    LibraryId library;
    engine::Router router;
  };

  std::shared_ptr<engine::Engine> engine_;
  std::array<bool, scalar_types.size()> shares_copies_{};
  SharedCopies copies_{engine_->threads};
  std::mutex mutex_;
  std::list<Entry> entries_;
};

/// Those that route this process's calls.
Routers& routers();

}  // namespace breakeven::dropin
