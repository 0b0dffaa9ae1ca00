#include "python/native/signs.hpp"

#include "host/signs.hpp"
#include "python/native/dropin.hpp"
#include "python/native/without_gil.hpp"

#include <stdexcept>

namespace breakeven::python {
namespace {

host::VectorList columns_of(const std::optional<Outputs>& array) {
  if (!array) {
    return {};
  }
  if (array->ndim() != 2 && array->ndim() != 3) {
    throw std::invalid_argument("the vectors are neither a matrix nor a list of matrices");
  }
  const std::size_t rows = array->ndim() - 2;
  return {.data = array->data(),
          .count = static_cast<Index>(array->shape(rows + 1)),
          .length = static_cast<Index>(array->shape(rows)),
          .vector_step = array->stride(rows + 1),
          .element_step = array->stride(rows),
          .items = rows == 0 ? 1 : static_cast<Index>(array->shape(0)),
          .item_step = array->stride(0)};
}

}  // namespace

void settle_signs(const Outputs& leading, const std::optional<Outputs>& following) {
  const std::array lists{columns_of(leading), columns_of(following)};
  const ScalarType scalar = scalar_of(leading.dtype());
  const int threads = takeover().threads();
  const WithoutGil released;
  host::make_signs_canonical(lists[0], lists[1], scalar, threads);
}

void settle_spectrum(const Outputs& values, const std::optional<Outputs>& vectors, bool has_pairs) {
  const ScalarType scalar = scalar_of(values.dtype());
  if (!is_complex(scalar) || values.ndim() != 1) {
    throw std::invalid_argument("the values are not a list of complex numbers");
  }
  const host::VectorList real{values.data(), static_cast<Index>(values.size()), 1,
                              2 * values.stride(0)};
  host::VectorList imaginary = real;
  imaginary.data = static_cast<std::byte*>(real.data) + element_bytes(real_type(scalar));
  const host::GeneralSpectrum spectrum{vectors ? scalar_of(vectors->dtype()) : scalar,
                                       has_pairs,
                                       {real, imaginary},
                                       {columns_of(vectors)}};
  const int threads = takeover().threads();
  const WithoutGil released;
  host::make_canonical(spectrum, threads);
}

}  // namespace breakeven::python
