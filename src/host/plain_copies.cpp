#include "host/plain_copies.hpp"

namespace breakeven::host {

PlainCopies::PlainCopies(const Call& call, int threads)
    : given_(call), plain_(call), threads_(threads) {
  const Accesses access = accesses(call);
  for (const Slot slot : matrices) {
    if (needs_host_copy(call, slot)) {
      Matrix& matrix = copies_.at(static_cast<std::size_t>(slot));
      matrix = Matrix(access[slot].rows, access[slot].cols, call.scalar);
      plain_[slot] = matrix.storage();
      if (access[slot].read) {
        copy(call[slot], plain_[slot], shape_of(slot), threads);
      }
    }
  }
}

CopyShape PlainCopies::shape_of(Slot slot) const {
  const Access access = accesses(given_)[slot];
  return {access.rows, access.cols, given_.scalar, access.part};
}

void PlainCopies::write_back(bool succeeded) const {
  const Accesses access = accesses(given_);
  for (const Slot slot : matrices) {
    if (needs_host_copy(given_, slot) && access[slot].written && (succeeded || access[slot].read)) {
      copy(plain_[slot], given_[slot], shape_of(slot), threads_);
    }
  }
}

}  // namespace breakeven::host
