#include "server/holdings.hpp"

namespace breakeven::server {

void Holdings::add(BlockPtr block) {
  const std::lock_guard lock(mutex_);
  const auto start = reinterpret_cast<std::uintptr_t>(block->data);
  holdings_[start].block = std::move(block);
}

void Holdings::clear() {
  const std::lock_guard lock(mutex_);
  holdings_.clear();
}

Holdings::Holding Holdings::remove(const std::byte* data) {
  const std::lock_guard lock(mutex_);
  auto found = holdings_.extract(reinterpret_cast<std::uintptr_t>(data));
  if (found.empty()) {
    throw remote::Malformed("it freed memory that it does not hold");
  }
  return std::move(found.mapped());
}

Holdings::Holding* Holdings::holder_of(const remote::Extent& extent) {
  const auto address = reinterpret_cast<std::uintptr_t>(extent.data);
  const auto next = holdings_.upper_bound(address);
  if (next == holdings_.begin()) {
    return nullptr;
  }
  auto& [start, holding] = *std::prev(next);
  const bool fits = static_cast<double>(address - start) + extent.bytes <=
                    static_cast<double>(holding.block->bytes);
  return fits && holding.block->space == extent.space ? &holding : nullptr;
}

void Holdings::admit(remote::Command& command, std::size_t queue, remote::Mark mark) {
  const std::lock_guard lock(mutex_);
  remote::for_each_extent(command, [&](const remote::Extent& extent) {
    Holding* holding = holder_of(extent);
    if (holding == nullptr) {
      throw remote::Malformed("a command reached outside its memory");
    }
    holding->last_use.at(queue) = mark;
  });
  if (auto* launch = std::get_if<remote::Launch>(&command)) {
    const auto clear_if_foreign = [&](auto*& data) {
      data = data != nullptr && holder_of({.data = data}) != nullptr ? data : nullptr;
    };
    for (const Slot slot : operands) {
      clear_if_foreign(launch->call[slot].data);
    }
    clear_if_foreign(launch->call.pivots.data);
  }
}

}  // namespace breakeven::server
