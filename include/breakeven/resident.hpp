#pragma once

#include <breakeven/context.hpp>
#include <breakeven/detail/operand.hpp>

#include <memory>
#include <utility>

namespace breakeven {

struct ResidentOptions {
  /// Every result reaches the host before its call returns, so that losing the device loses
  /// nothing.
  bool write_through = false;
};

/// Which sides have a valid copy. Neither has if the matrix is lost.
struct Copies {
  bool host = false;
  bool device = false;
};

namespace detail {
enum class Touch : std::uint8_t { read, write, invalidate, evict, release };

/// Borrows the memory of `shape`, or if it has none fills that in.
BREAKEVEN_API std::shared_ptr<Residence> make_residence(Operand& shape, bool borrows,
                                                        const ResidentOptions& options);
BREAKEVEN_API void touch(Residence* residence, Touch how);
BREAKEVEN_API Copies copies_of(const Residence* residence);
BREAKEVEN_API void copy(Context* ctx, Operand from, Operand to);
}  // namespace detail

/// Copies between any two views of one shape: within a device if the source is there, and both are
/// resident or in its memory and have one order; otherwise on the host.
template <Scalar T>
void copy(Context& ctx, InputView<T> from, MatrixView<T> to) {
  detail::copy(&ctx, from, to);
}

/// A matrix that knows where its valid copies are, and moves only when a call or the program needs
/// it elsewhere. Pass it, or any view of it, to an operation. `T` is const for one that is only
/// read.
template <class T>
class Resident : public MatrixView<T> {
 public:
  using Value = std::remove_const_t<T>;

  /// A column-major matrix of zeros, which it owns.
  Resident(Index rows, Index cols, const ResidentOptions& options = {})
      : Resident(col_major(static_cast<T*>(nullptr), rows, cols), false, options) {}

  /// One that owns a copy of a matrix on the host.
  [[nodiscard]] static Resident copy_of(InputView<Value> source,
                                        const ResidentOptions& options = {}) {
    Resident result(source.rows(), source.cols(), options);
    detail::copy(nullptr, source, result);
    return result;
  }

  /// One whose host copy is `memory`, which must outlive it. Until it is destroyed, that memory is
  /// up to date only after read() or write().
  [[nodiscard]] static Resident borrowing(MatrixView<T> memory,
                                          const ResidentOptions& options = {}) {
    return {memory, true, options};
  }

  Resident(Resident&& other) noexcept
      : MatrixView<T>(std::exchange<MatrixView<T>>(other, {})), owner_(std::move(other.owner_)) {}

  Resident& operator=(Resident&& other) noexcept {
    Resident taken(std::move(other));
    std::swap<MatrixView<T>>(*this, taken);
    owner_.swap(taken.owner_);
    return *this;
  }

  ~Resident() { detail::touch(owner_.get(), detail::Touch::release); }

  /// The elements, on the host. They are good until a call writes the matrix. Throws DataLost.
  [[nodiscard]] MatrixView<const Value> read() const { return on_host(detail::Touch::read); }

  /// The same for changing them, until the next call that takes the matrix.
  [[nodiscard]] MatrixView<T> write() { return on_host(detail::Touch::write); }

  /// Says that the host's memory counts from now on, whatever the device has. If a call has written
  /// the matrix, do this before you set that memory: until then an eviction may overwrite it.
  void invalidate() { detail::touch(owner_.get(), detail::Touch::invalidate); }

  /// Brings it to the host and frees its device memory. Throws DataLost.
  void evict() { detail::touch(owner_.get(), detail::Touch::evict); }

  [[nodiscard]] Copies copies() const { return detail::copies_of(owner_.get()); }

 private:
  Resident(MatrixView<T> like, bool borrows, const ResidentOptions& options) {
    detail::Operand shape = like;
    owner_ = detail::make_residence(shape, borrows, options);
    MatrixView<T>::operator=({static_cast<T*>(shape.data), shape.rows, shape.cols, shape.ld,
                              shape.order, shape.space, shape.conjugated});
    this->residence_ = owner_.get();
  }

  [[nodiscard]] MatrixView<T> on_host(detail::Touch how) const {
    detail::touch(owner_.get(), how);
    MatrixView<T> view = *this;
    view.residence_ = nullptr;
    return view;
  }

  std::shared_ptr<detail::Residence> owner_;
};

}  // namespace breakeven
