#pragma once

#include "device/instruments.hpp"
#include "tests/support/simulated_stream.hpp"

namespace breakeven::testing {

[[nodiscard]] std::unique_ptr<device::Instruments> instruments_for(Card& card,
                                                                   std::size_t memory_bytes);

}  // namespace breakeven::testing
