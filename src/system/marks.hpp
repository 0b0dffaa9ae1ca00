#pragma once

#include "system/descriptor.hpp"
#include "system/launcher.hpp"

#include <string>

namespace breakeven::system {

/// Flags that each rank raises for the other ranks of its job on the same node. Thread-safe.
///
/// A mark is a read lock on one byte of a folder, so nothing is written, and nothing is left
/// behind however a rank ends. Where such locks fail, no mark is ever seen.
class Marks {
 public:
  explicit Marks(const Rank& rank);

  void set(const std::string& topic) const;
  void clear(const std::string& topic) const;

  /// It does not see the marks of this object.
  [[nodiscard]] bool is_set_by(const std::string& topic, int local_number) const;

 private:
  /// Runs a command of fcntl() on one rank's byte. True if it met another's lock.
  bool control(int command, short type, const std::string& topic, int local_number) const;

  Rank rank_;
  Descriptor descriptor_;
};

}  // namespace breakeven::system
