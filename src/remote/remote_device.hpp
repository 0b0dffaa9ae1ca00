#pragma once

#include "remote/connection.hpp"

namespace breakeven::remote {

/// Opens a card of a server that is prepared. `budget` is what all of the card's clients may hold
/// together. Throws DeviceError.
[[nodiscard]] std::unique_ptr<device::Device> open_device(std::shared_ptr<Connection> connection,
                                                          int index, MemoryBudget budget);

}  // namespace breakeven::remote
