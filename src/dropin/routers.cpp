#include "dropin/routers.hpp"

#include "basics/formatted.hpp"
#include "dropin/variables.hpp"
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

std::unique_ptr<engine::Engine> make_engine(Options options, Routers::Purpose purpose) {
  if (purpose == Routers::Purpose::routing) {
    options.mode = Mode::automatic;
  }
  for (;;) {
    try {
      return std::make_unique<engine::Engine>(options);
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

Routers::Entry::Entry(const LibraryId& id, engine::Engine& engine)
    : library(id),
      router(engine,
             {std::make_shared<host::Blas>(std::vector{id.handle}, host::namings.at(id.naming)),
              nullptr, engine.threads}) {}

Routers::Routers(Purpose purpose) : Routers(configured_options(), purpose) {}

Routers::Routers(Options options, Purpose purpose)
    : configured_mode_(options.mode), engine_(make_engine(std::move(options), purpose)) {
  for (const ScalarType scalar : scalar_types) {
    shares_copies_.at(static_cast<std::size_t>(scalar)) =
        engine_->threads > 1 && selects_copies(engine_->options.routines, scalar);
  }
  try {
    engine_->summary.open(system::environment(summary_variable));
  } catch (const InvalidArgument&) {
    // The command that asked for it has ended, and this process has outlived it.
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
    if (settings.choice == Settings::Choice::cpu) {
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
    auto made = std::make_unique<system::PerProcess<Routers>>(
        [] { return std::make_unique<Routers>(Routers::Purpose::routing); });
    if (made->get().engine().summary.is_on()) {
      static_cast<void>(std::atexit([] { routers().engine().summary.flush(); }));
    }
    return made;
  });
  return instance->get();
}

}  // namespace breakeven::dropin
