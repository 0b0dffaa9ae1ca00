#pragma once

#include <breakeven/view.hpp>

#include <cstdint>

// Names in `detail` carry templates into the library. They are not part of the API.
namespace breakeven::detail {

/// BLAS's letters: float, double, complex float, complex double.
enum class ScalarType : std::uint8_t { s, d, c, z };

template <Scalar T>
inline constexpr ScalarType scalar_type_of = std::same_as<T, float>                 ? ScalarType::s
                                             : std::same_as<T, double>              ? ScalarType::d
                                             : std::same_as<T, std::complex<float>> ? ScalarType::c
                                                                                    : ScalarType::z;

/// A MatrixView whose scalar type is a value.
struct Operand {
  Operand() = default;

  template <class T>
  Operand(const MatrixView<T>& view)
      : data(const_cast<std::remove_const_t<T>*>(view.data_)),
        rows(view.rows()),
        cols(view.cols()),
        ld(view.ld()),
        step((view.order() == Order::col_major ? rows : cols) > 1 ? view.step() : 1),
        scalar(scalar_type_of<std::remove_const_t<T>>),
        order(view.order()),
        space(view.space()),
        conjugated(view.is_conjugated()),
        residence(view.residence_),
        stream(view.has_stream_ ? std::optional(view.stream_) : std::nullopt) {}

  void* data = nullptr;
  Index rows = 0;
  Index cols = 0;
  Index ld = 1;
  Index step = 1;
  ScalarType scalar = ScalarType::d;
  Order order = Order::col_major;
  MemorySpace space = MemorySpace::host;
  bool conjugated = false;
  Residence* residence = nullptr;
  std::optional<void*> stream;
};

}  // namespace breakeven::detail
