#pragma once

#include "dropin/bridge.hpp"
#include "dropin/shared_copies.hpp"
#include "dropin/tally.hpp"
#include "engine/router.hpp"

#include <list>

namespace breakeven::dropin {

/// One engine, set up from the environment, and a router for each library. Thread-safe.
class Routers {
 public:
  /// For routing, each call names its mode, so the engine is made ready for any.
  enum class Purpose : std::uint8_t { routing, calibration };

  explicit Routers(Purpose purpose);

  [[nodiscard]] engine::Engine& engine() { return *engine_; }
  [[nodiscard]] Tally& tally() { return tally_; }
  [[nodiscard]] Mode mode(Settings settings) const { return settings.mode(configured_mode_); }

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

  Routers(Options options, Purpose purpose);

  Mode configured_mode_;
  std::unique_ptr<engine::Engine> engine_;
  Tally tally_{engine_->fleet};
  std::array<bool, scalar_types.size()> shares_copies_{};
  SharedCopies copies_{engine_->threads};
  std::mutex mutex_;
  std::list<Entry> entries_;
};

/// Those that route this process's calls.
Routers& routers();

}  // namespace breakeven::dropin
