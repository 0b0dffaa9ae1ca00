#pragma once

#include <cstddef>
#include <cstdint>

namespace breakeven::diagnosis {

/// Fresh host memory whose pages have all been touched. Throws OutOfMemory.
class Pages {
 public:
  /// `huge` takes reserved huge pages if there are enough, and else asks for transparent ones.
  enum class Kind : std::uint8_t { ordinary, huge };

  Pages(std::size_t bytes, Kind kind);
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;
  ~Pages();

  [[nodiscard]] std::byte* data() const { return data_; }

  /// The share of it that the kernel did put in huge pages.
  [[nodiscard]] double huge_share() const;

 private:
  std::size_t bytes_;
  std::size_t mapped_bytes_;
  void* mapping_;
  std::byte* data_ = nullptr;
  bool is_reserved_ = false;
};

}  // namespace breakeven::diagnosis
