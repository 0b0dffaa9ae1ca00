#include "transfer/team.hpp"

namespace breakeven::transfer {

void relax_core() {}

}  // namespace breakeven::transfer
