#pragma once

#include "engine/engine.hpp"

#include <memory>

namespace breakeven::engine {

/// The process's engine for the options that its environment gives, so that the drop-in and every
/// Context with no options of its own have one set of devices, budgets and statistics. It is made
/// anew if nobody holds it, if the variables have changed, or if it has lost a device. Throws as
/// Engine's constructor does.
std::shared_ptr<Engine> shared_engine(const Options& options);

}  // namespace breakeven::engine
