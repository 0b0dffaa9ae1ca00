#include "transfer/team.hpp"

namespace breakeven::transfer {

void relax_core() { __builtin_ia32_pause(); }

}  // namespace breakeven::transfer
