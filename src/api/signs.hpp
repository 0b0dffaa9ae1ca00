#pragma once

#include "api/operands.hpp"

#include <breakeven/context.hpp>

namespace breakeven::api {

/// Applies Options::signs to the columns of results. See host::make_signs_canonical().
void settle_signs(Context& ctx, const Operand& leading, const Operand& following = {});

}  // namespace breakeven::api
