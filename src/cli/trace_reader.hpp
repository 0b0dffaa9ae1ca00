#pragma once

#include <nlohmann/json_fwd.hpp>

#include <functional>
#include <string>

namespace breakeven::cli {

/// Gives `take` each call in a trace, and returns the number of records that were cut short, as by
/// a full disk or a killed process. Anything else that is wrong throws Error with the file and the
/// line, as does a JSON exception from `take`.
int read_trace(const std::string& file, const std::function<void(const nlohmann::json&)>& take);

}  // namespace breakeven::cli
