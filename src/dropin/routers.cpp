#include "dropin/routers.hpp"

#include "basics/formatted.hpp"
#include "engine/shared_engine.hpp"
#include "report/assembly.hpp"
#include "system/fork_fence.hpp"
#include "system/guards.hpp"
#include "system/machine.hpp"
#include "system/per_process.hpp"

#include <cstdio>

namespace breakeven::dropin {
namespace {

/// A bad setting is the one thing that the drop-in reports unasked, and only once.
void complain(const std::string& problem) {
  if (system::fork_generation() == 0) {
    const system::QuietWrites quiet;
    static_cast<void>(std::fputs(formatted("breakeven: {} (ignored)\n", problem).c_str(), stderr));
  }
}

Options configured_options() {
  std::vector<std::string> problems;
  Options options = Options::from_environment(problems);
  std::ranges::for_each(problems, complain);
  std::error_code ignored;
  if (options.backend.has_parent_path() && !std::filesystem::exists(options.backend, ignored)) {
    complain("BREAKEVEN_BACKEND: there is no file " + options.backend.string());
  }
  return options;
}

std::shared_ptr<engine::Engine> engine_for(Options options) {
  for (;;) {
    try {
      return engine::shared_engine(options);
    } catch (const ProfileError& error) {
      complain(formatted("BREAKEVEN_PROFILE: {}", error.what()));
      options.profile.clear();
    } catch (const InvalidArgument& error) {  // All else was checked as it was parsed.
      complain(error.what());
      options.trace.clear();
    }
  }
}

}  // namespace

// The program may change the mode at any time, so each call names it, and the router is ready for
// any.
Routers::Entry::Entry(const LibraryId& id, engine::Engine& engine)
    : library(id),
      router(engine,
             {std::make_shared<host::Blas>(std::vector{id.handle}, host::namings.at(id.naming)),
              nullptr, engine.threads},
             Mode::automatic) {}

Routers::Routers() : engine_(engine_for(configured_options())) {
  for (const ScalarType scalar : scalar_types) {
    shares_copies_.at(static_cast<std::size_t>(scalar)) =
        engine_->threads > 1 && selects_copies(engine_->options.routines, scalar);
  }
}

engine::Router& Routers::of(const LibraryId& library) {
  const std::lock_guard lock(mutex_);
  for (Entry& entry : entries_) {
    if (entry.library.handle == library.handle && entry.library.naming == library.naming) {
      return entry.router;
    }
  }
  const system::ForkFence fence;
  return entries_.emplace_back(library, *engine_).router;
}

SharedCopies* Routers::shared_copies(Settings settings, ScalarType scalar) {
  const bool uses_device =
      mode(settings) != Mode::cpu && engine_->fleet.state() == DeviceState::ready;
  return shares_copies_.at(static_cast<std::size_t>(scalar)) && uses_device ? &copies_ : nullptr;
}

std::vector<Report> Routers::reports(Settings settings, FindLibraries loaded) {
  std::vector<engine::Router*> called;
  {
    const std::lock_guard lock(mutex_);
    for (Entry& entry : entries_) {
      called.push_back(&entry.router);
    }
  }
  std::vector<Report> list;
  const auto add = [&](engine::Router& router) {
    Report report = report::report_on(router, mode(settings));
    if (settings.mode(Mode::automatic) == Mode::cpu) {
      report.unused.front().reason = "the program has set the mode to cpu";
    }
    if (std::ranges::none_of(list, [&](const Report& earlier) {
          return earlier.host.identity == report.host.identity;
        })) {
      list.push_back(std::move(report));
    }
  };
  for (engine::Router* router : called) {
    add(*router);
  }
  std::array<LibraryId, 64> room;
  for (const LibraryId& library : called.empty() ? loaded(room) : std::span<LibraryId>{}) {
    Entry uncalled(library, *engine_);
    add(uncalled.router);
  }
  return list;
}

Routers& routers() {
  auto& instance = made_once([] {
    const system::ForkFence fence;
    const system::QuietFloatingPoint quiet;
    return std::make_unique<system::PerProcess<Routers>>(
        [] { return std::make_unique<Routers>(); });
  });
  return instance->get();
}

}  // namespace breakeven::dropin
