#pragma once

#include "tests/api/scoped_variable.hpp"

#include <list>
#include <map>

namespace breakeven::testing {

/// Gives this process a launcher's variables until it is destroyed.
class LaunchedAs {
 public:
  explicit LaunchedAs(const std::map<std::string, std::string>& settings) : settings_(settings) {
    for (const auto& [name, value] : settings_) {
      variables_.emplace_back(name.c_str(), value);
    }
  }

  /// A rank on the first node of an Open MPI job.
  LaunchedAs(int local_number, int local_size, int job_size = 0)
      : LaunchedAs({{"OMPI_COMM_WORLD_RANK", std::to_string(local_number)},
                    {"OMPI_COMM_WORLD_SIZE", std::to_string(job_size > 0 ? job_size : local_size)},
                    {"OMPI_COMM_WORLD_LOCAL_RANK", std::to_string(local_number)},
                    {"OMPI_COMM_WORLD_LOCAL_SIZE", std::to_string(local_size)}}) {}

 private:
  std::map<std::string, std::string> settings_;
  std::list<ScopedVariable> variables_;
};

}  // namespace breakeven::testing
