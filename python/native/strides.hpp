#pragma once

#include "routines/storage.hpp"

#include <algorithm>
#include <optional>

namespace breakeven::python {

/// A matrix as NumPy describes it, with strides in elements.
struct Strided {
  void* data = nullptr;
  Index rows = 0;
  Index cols = 0;
  Index row_stride = 0;
  Index col_stride = 0;

  bool operator==(const Strided&) const = default;

  [[nodiscard]] Strided transposed() const { return {data, cols, rows, col_stride, row_stride}; }

  /// Empty if it runs backwards, repeats itself or has interleaved columns.
  [[nodiscard]] std::optional<Storage> storage() const {
    std::optional<Storage> found = by_columns();
    if (std::optional<Storage> turned = transposed().by_columns();
        turned && (!found || turned->step < found->step)) {
      turned->turned = true;
      return turned;
    }
    return found;
  }

 private:
  [[nodiscard]] std::optional<Storage> by_columns() const {
    const Index step = rows > 1 ? row_stride : 1;
    const Index extent = std::max<Index>((rows - 1) * step + 1, 1);
    const Index ld = cols > 1 ? col_stride : extent;
    if (step < 1 || ld < extent) {
      return std::nullopt;
    }
    return Storage{.data = static_cast<std::byte*>(data), .ld = ld, .step = step};
  }
};

}  // namespace breakeven::python
