#pragma once

#include <nlohmann/json_fwd.hpp>

#include <functional>
#include <string>
#include <vector>

namespace breakeven::cli {

/// Gives `take` each call in the traces, reading a file that is named twice once. Returns the
/// number of records that were cut short, as by a full disk or a killed process, and notes them on
/// stderr. Anything else that is wrong throws Error with the file and the line, as does a JSON
/// exception from `take`.
int read_traces(const std::vector<std::string>& files,
                const std::function<void(const nlohmann::json&)>& take);

}  // namespace breakeven::cli
