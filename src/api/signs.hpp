#pragma once

#include "api/operands.hpp"

#include <breakeven/batched.hpp>
#include <breakeven/context.hpp>

namespace breakeven::api {

/// Whether Options::signs asks for the results of a call of this routine and shape to be canonical.
bool is_canonical(Context& ctx, const Call& call);

/// Gives the columns of results their canonical signs. See host::make_signs_canonical().
void settle_signs(Context& ctx, const Operand& leading, const Operand& following = {});
void settle_signs(Context& ctx, const detail::Batch& vectors);

}  // namespace breakeven::api
