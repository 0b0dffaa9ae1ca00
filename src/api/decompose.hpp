#pragma once

#include "api/operands.hpp"

#include <breakeven/context.hpp>

namespace breakeven::api {

/// What the caller knows a call's a, b and c as.
using InputNames = std::array<std::string_view, 3>;

/// Runs a decomposition that leaves its inputs unchanged, and throws the error for its `info`.
Decision decompose(Context& ctx, std::string_view name, Call call, const engine::Request& request,
                   const InputNames& inputs = {"a", "b"});

/// Throws InvalidArgument unless `values` has room for exactly those of a.
void check_value_count(std::string_view name, const Operand& a, const Operand& values);

}  // namespace breakeven::api
