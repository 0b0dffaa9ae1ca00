#pragma once

#include "diagnosis/probe.hpp"

#include <iosfwd>

namespace breakeven::cli {

/// For people: at most 80 columns, but for names and messages.
void print_probe(std::ostream& out, const diagnosis::DeviceProbe& device);

}  // namespace breakeven::cli
