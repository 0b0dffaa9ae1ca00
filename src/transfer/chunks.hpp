#pragma once

#include "routines/call.hpp"

#include <cstdint>
#include <vector>

namespace breakeven::transfer {

/// A matrix, or one triangle of a square one, with its place on each side.
struct Block {
  Storage host{};
  Storage device{};
  Index rows = 0;
  Index cols = 0;
  ScalarType scalar = ScalarType::d;
  Part part = Part::full;
};

/// A rectangle of a block. In a slot its columns lie one after another.
struct Chunk {
  Range rows;
  Range cols;

  [[nodiscard]] Index elements() const { return rows.size() * cols.size(); }
};

inline std::size_t bytes_of(Index elements, ScalarType scalar) {
  return static_cast<std::size_t>(elements * element_bytes(scalar));
}

/// Covers a block, from left to right, with chunks of about `chunk_bytes`. Each has whole columns
/// unless one column is larger than `slot_bytes`, which no chunk exceeds.
std::vector<Chunk> cut(const Block& block, std::size_t chunk_bytes, std::size_t slot_bytes);

/// Copies a chunk from the host into a slot, with zeros where it is outside the block's triangle.
void pack(const Block& block, const Chunk& chunk, std::byte* slot);

/// As pack(), and returns the largest magnitude of any real or imaginary part, to six digits;
/// infinity if one is not finite. It compares bits, so it raises no floating-point exception.
double pack_and_inspect(const Block& block, const Chunk& chunk, std::byte* slot);

/// Copies the part of a chunk that is inside the block's triangle from a slot to the host.
void unpack(const Block& block, const Chunk& chunk, const std::byte* slot,
            bool bypass_cache = false);

}  // namespace breakeven::transfer
