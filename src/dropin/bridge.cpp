// The drop-in's half of libbreakeven: one engine for the process, and a router for each library.
#include "dropin/bridge.hpp"

#include "dispatch/per_process.hpp"
#include "dispatch/router.hpp"
#include "dropin/variables.hpp"
#include "host/machine.hpp"

#include <fmt/core.h>

#include <cstdio>
#include <list>

namespace breakeven::dropin {
namespace {

/// A bad setting is the one thing that the drop-in reports unasked, and only once.
void complain(const std::string& problem) {
  if (host::fork_generation() == 0) {
    static_cast<void>(
        std::fputs(fmt::format("breakeven: {} (ignored)\n", problem).c_str(), stderr));
  }
}

std::unique_ptr<dispatch::Engine> make_engine() {
  std::vector<std::string> problems;
  Options options = Options::from_environment(problems);
  std::ranges::for_each(problems, complain);
  std::error_code ignored;
  if (options.backend.has_parent_path() && !std::filesystem::exists(options.backend, ignored)) {
    complain("BREAKEVEN_BACKEND: there is no file " + options.backend.string());
  }
  for (;;) {
    try {
      return std::make_unique<dispatch::Engine>(options);
    } catch (const ProfileError& error) {
      complain(fmt::format("BREAKEVEN_PROFILE: {}", error.what()));
      options.profile.clear();
    } catch (const InvalidArgument& error) {  // All else was checked as it was parsed.
      complain(error.what());
      options.trace.clear();
    }
  }
}

class Routers {
 public:
  Routers() : engine_(make_engine()) {
    try {
      engine_->summary.open(host::environment(summary_variable));
    } catch (const InvalidArgument&) {
      // The command that asked for it has ended, and this process has outlived it.
    }
  }

  dispatch::Engine& engine() { return *engine_; }

  dispatch::Router& of(const LibraryId& library) {
    const std::lock_guard lock(mutex_);
    for (Entry& entry : entries_) {
      if (entry.library.handle == library.handle && entry.library.naming == library.naming) {
        return entry.router;
      }
    }
    return entries_.emplace_back(library, *engine_).router;
  }

 private:
  struct Entry {
    Entry(const LibraryId& id, dispatch::Engine& engine)
        : library(id),
          router(engine,
                 {std::make_shared<host::Blas>(std::vector{id.handle}, host::namings.at(id.naming)),
                  nullptr, engine.threads}) {}

    LibraryId library;
    dispatch::Router router;
  };

  std::unique_ptr<dispatch::Engine> engine_;
  std::mutex mutex_;
  std::list<Entry> entries_;
};

Routers& routers() {
  static auto* const instance = [] {
    const host::QuietFloatingPoint quiet;
    auto* made = new dispatch::PerProcess<Routers>([] { return std::make_unique<Routers>(); });
    if (made->get().engine().summary.is_on()) {
      static_cast<void>(std::atexit([] { routers().engine().summary.flush(); }));
    }
    return made;
  }();
  return instance->get();
}

/// A summary counts every call, even of a routine that is turned off.
double bypass_flops(dispatch::Router& router, const Call& call) {
  return routers().engine().summary.is_on() ? -1 : router.bypass_flops(family_of(call));
}

struct Progress {
  const Original& original;
  bool started = false;
};

Index run_original(const host::Executor& /*executor*/, const void* closure) {
  auto& progress = *static_cast<Progress*>(const_cast<void*>(closure));
  progress.started = true;
  return progress.original.run(progress.original.closure);
}

}  // namespace
}  // namespace breakeven::dropin

using namespace breakeven;

void breakeven_route(const dropin::LibraryId& library, const Call& call,
                     const dropin::Original& original, dropin::Routed& routed) {
  dropin::Progress progress{original};
  dispatch::Router* router = nullptr;
  try {
    router = &dropin::routers().of(library);
    routed.bypass_flops = dropin::bypass_flops(*router, call);
  } catch (const std::exception&) {
    // With no memory or file descriptors to start on, the program still has its own BLAS.
  }
  if (router == nullptr || flops(call) <= routed.bypass_flops) {
    original.run(original.closure);
    return;
  }
  routed.info = router->run(call, {}, {dropin::run_original, &progress}).info;
  routed.ran_original = progress.started;
  routed.bypass_flops = dropin::bypass_flops(*router, call);
}

void breakeven_calibrate_library(const dropin::LibraryId& library,
                                 const CalibrationOptions& options, Report& report) {
  dispatch::Router& router = dropin::routers().of(library);
  dispatch::CalibrationRequest request = dispatch::request_for(options);
  for (const Family family : all_families()) {
    const Pipeline pipeline = describe(family.routine).pipeline;
    if (pipeline == Pipeline::direct || pipeline == Pipeline::batch) {
      continue;  // Only the C++ API has these.
    }
    const bool is_common = family.scalar == ScalarType::d || family.routine == Routine::gemm;
    if ((is_common || options.thorough) && router.host().blas->supports(square_call(family, 1))) {
      request.families.push_back(family);
    }
  }
  router.calibrate(request);
  report = router.report();
}
