#include "engine/shared_engine.hpp"

#include "basics/variables.hpp"
#include "system/machine.hpp"
#include "system/per_process.hpp"

#include <cstdlib>

namespace breakeven::engine {
namespace {

struct SharedEngines {
  std::mutex mutex;
  std::vector<std::weak_ptr<Engine>> list;
};

/// The drop-in's engine, and the default Context's, are never destroyed.
void finish_engines() {
  auto& engines = system::process_wide<SharedEngines>();
  const std::lock_guard lock(engines.mutex);
  for (const std::weak_ptr<Engine>& entry : engines.list) {
    if (const std::shared_ptr<Engine> engine = entry.lock()) {
      engine->summary.flush();
      engine->remember();
    }
  }
}

void open_summary(Engine& engine) {
  try {
    engine.summary.open(system::environment(summary_variable));
  } catch (const InvalidArgument&) {
    // The command that asked for it has ended, and this process has outlived it.
  }
}

}  // namespace

std::shared_ptr<Engine> shared_engine(const Options& options) {
  auto& engines = system::process_wide<SharedEngines>();
  const std::lock_guard lock(engines.mutex);
  std::erase_if(engines.list, [](const std::weak_ptr<Engine>& entry) { return entry.expired(); });
  for (const std::weak_ptr<Engine>& entry : engines.list) {
    std::shared_ptr<Engine> engine = entry.lock();
    if (engine && engine->options == options && !engine->fleet.has_lost_device()) {
      return engine;
    }
  }
  auto engine = std::make_shared<Engine>(options);
  open_summary(*engine);
  made_once([] { return std::atexit(finish_engines); });
  engines.list.push_back(engine);
  return engine;
}

}  // namespace breakeven::engine
