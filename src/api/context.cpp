#include "api/context_access.hpp"
#include "engine/shared_engine.hpp"
#include "report/assembly.hpp"
#include "system/fork_fence.hpp"
#include "system/per_process.hpp"

namespace breakeven {

using detail::ContextAccess;

namespace {

std::shared_ptr<engine::Engine> own_engine(const Options& options) {
  return std::make_shared<engine::Engine>(options);
}

void calibrate_if_at_start(Context& ctx) {
  if (ctx.options().calibrate == Calibrate::at_start) {
    ctx.calibrate({.only_missing = true});
  }
}

}  // namespace

struct Context::State {
  using MakeEngine = std::shared_ptr<engine::Engine> (*)(const Options& options);

  struct Parts {
    Parts(std::shared_ptr<engine::Engine> made, std::shared_ptr<const host::Blas> blas)
        : engine(std::move(made)),
          router(*engine,
                 {std::move(blas), std::make_shared<host::EigenProvider>(engine->threads),
                  engine->threads},
                 engine->options.mode) {}

    std::shared_ptr<engine::Engine> engine;
    engine::Router router;
  };

  State(Options options, MakeEngine make_engine)
      : parts([options = std::move(options), make_engine, blas = host::Blas::system()] {
          const system::ForkFence fence;
          return std::make_unique<Parts>(make_engine(options), blas);
        }) {}

  static std::shared_ptr<State> make(Options options, MakeEngine make_engine) {
    const system::Uncancellable uncancellable;
    return {new State(std::move(options), make_engine), [](const State* state) {
              const system::Uncancellable while_threads_end;
              delete state;
            }};
  }

  static Parts& of(const std::shared_ptr<State>& state) {
    if (!state) {
      throw InvalidArgument("the Context has been moved from");
    }
    return state->parts.get();
  }

  system::PerProcess<Parts> parts;
};

engine::Engine& ContextAccess::engine(const Context& ctx) {
  return *Context::State::of(ctx.state_).engine;
}

engine::Router& ContextAccess::router(const Context& ctx) {
  return Context::State::of(ctx.state_).router;
}

Context ContextAccess::share(const Context& ctx) { return Context(ctx.state_); }

Context::Context(std::shared_ptr<State> state) : state_(std::move(state)) {}

Context::Context() : state_(State::make(Options::from_environment(), engine::shared_engine)) {
  calibrate_if_at_start(*this);
}

Context::Context(Options options) : state_(State::make(std::move(options), own_engine)) {
  calibrate_if_at_start(*this);
}

Context::Context(Context&&) noexcept = default;
Context& Context::operator=(Context&&) noexcept = default;
Context::~Context() = default;

const Options& Context::options() const { return ContextAccess::engine(*this).options; }

Report Context::report() const { return report::report_on(ContextAccess::router(*this)); }

Statistics Context::statistics() const {
  const breakeven_statistics sum = ContextAccess::engine(*this).tally.totals(true);
  return {sum.cpu_calls,    sum.gpu_calls,     sum.redone_calls,   sum.cpu_seconds,
          sum.gpu_seconds,  sum.saved_seconds, sum.uploaded_bytes, sum.downloaded_bytes,
          sum.device_bytes, sum.pinned_bytes};
}

void Context::calibrate(const CalibrationOptions& options) {
  engine::CalibrationRequest request = engine::request_for(options);
  for (const std::string& name : options.routines) {
    request.families.push_back(find_family(name));
  }
  if (request.families.empty()) {
    request.families = options.thorough ? all_families() : engine::basic_families();
  }
  ContextAccess::router(*this).calibrate(request);
}

bool Context::start_device() {
  const system::Uncancellable uncancellable;
  fleet::Fleet& fleet = ContextAccess::engine(*this).fleet;
  if (options().mode == Mode::cpu) {
    return false;
  }
  fleet.start_all();
  if (fleet.state() != DeviceState::ready) {
    return false;
  }
  // It may not be the device that the profile knows.
  calibrate_if_at_start(*this);
  return fleet.state() == DeviceState::ready;
}

bool Context::device_started() const {
  return ContextAccess::engine(*this).fleet.leader().started() != nullptr;
}

Context& default_context() {
  return made_once([] { return Context(); });
}

}  // namespace breakeven
