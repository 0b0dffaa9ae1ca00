#include "api/context_access.hpp"
#include "report/assembly.hpp"
#include "system/fork_fence.hpp"
#include "system/per_process.hpp"

namespace breakeven {

using detail::ContextAccess;

struct Context::State {
  struct Parts {
    Parts(const Options& options, std::shared_ptr<const host::Blas> blas)
        : engine(options),
          router(engine, {std::move(blas), std::make_shared<host::EigenProvider>(engine.threads),
                          engine.threads}) {}

    engine::Engine engine;
    engine::Router router;
  };

  explicit State(Options options)
      : parts([options = std::move(options), blas = host::Blas::system()] {
          const system::ForkFence fence;
          return std::make_unique<Parts>(options, blas);
        }) {}

  static std::shared_ptr<State> make(Options options) {
    const system::Uncancellable uncancellable;
    return {new State(std::move(options)), [](const State* state) {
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
  return Context::State::of(ctx.state_).engine;
}

engine::Router& ContextAccess::router(const Context& ctx) {
  return Context::State::of(ctx.state_).router;
}

Context ContextAccess::share(const Context& ctx) { return Context(ctx.state_); }

Context::Context(std::shared_ptr<State> state) : state_(std::move(state)) {}

Context::Context() : Context(Options::from_environment()) {}

Context::Context(Options options) : state_(State::make(std::move(options))) {
  if (this->options().calibrate == Calibrate::at_start) {
    calibrate({.only_missing = true});
  }
}

Context::Context(Context&&) noexcept = default;
Context& Context::operator=(Context&&) noexcept = default;
Context::~Context() = default;

const Options& Context::options() const { return ContextAccess::engine(*this).options; }

Report Context::report() const { return report::report_on(ContextAccess::router(*this)); }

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
  if (options().calibrate == Calibrate::at_start) {
    calibrate({.only_missing = true});
  }
  return fleet.state() == DeviceState::ready;
}

bool Context::device_started() const {
  return ContextAccess::engine(*this).device.started() != nullptr;
}

Context& default_context() {
  return made_once([] { return Context(); });
}

}  // namespace breakeven
