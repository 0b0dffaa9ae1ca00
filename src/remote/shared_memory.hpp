#pragma once

#include "system/descriptor.hpp"

#include <cstddef>
#include <memory>

namespace breakeven::remote {

/// Makes a file of zeros in memory, whose size nobody can change. Throws OutOfMemory.
[[nodiscard]] system::Descriptor make_shared_file(std::size_t bytes);

/// All of such a file, mapped. The child of a fork does not inherit it.
class Mapping {
 public:
  /// Throws OutOfMemory.
  explicit Mapping(const system::Descriptor& file);

  [[nodiscard]] std::byte* data() const { return data_.get(); }
  [[nodiscard]] std::size_t bytes() const { return data_.get_deleter().bytes; }

 private:
  struct Unmap {
    std::size_t bytes;
    void operator()(std::byte* data) const noexcept;
  };

  std::unique_ptr<std::byte, Unmap> data_;
};

}  // namespace breakeven::remote
