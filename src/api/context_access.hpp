#pragma once

#include "engine/router.hpp"

#include <breakeven/context.hpp>

namespace breakeven::detail {

/// What is behind a Context.
struct ContextAccess {
  static engine::Engine& engine(const Context& ctx);
  static engine::Router& router(const Context& ctx);
  /// Another handle on the same state, which keeps it alive.
  static Context share(const Context& ctx);
};

inline int threads_of(const Context& ctx) { return ContextAccess::engine(ctx).threads; }

}  // namespace breakeven::detail
