#pragma once

#include <breakeven/context.hpp>
#include <breakeven/detail/operand.hpp>

#include <memory>
#include <utility>

namespace breakeven {

/// The options for making a Resident.
struct ResidentOptions {
  /// If set, every result reaches the host before its call returns, so that losing the device loses
  /// nothing. The next call on the device then uploads that result again.
  bool write_through = false;
};

/// Says which sides have a valid copy of a Resident. If neither has, the matrix is lost.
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

/// Copies `from` to `to`, and blocks until that is done. Throws InvalidArgument if their shapes
/// differ or they overlap, and DataLost if it needs a matrix that is lost.
///
/// The copy is made within a device if the source is there and not conjugated, both views are
/// resident or in device memory and have the same order, and `to` is not written through. Otherwise
/// it goes through the host.
template <Scalar T>
void copy(Context& ctx, InputView<T> from, MatrixView<T> to) {
  detail::copy(&ctx, from, to);
}

/// A matrix that knows which sides have a valid copy of it, and moves only when a call or the
/// program needs it elsewhere. Pass it, or any view of it, to an operation; its views are valid
/// only while it lives. `T` is const for a matrix that is only read.
///
/// Reach its elements through read() or write(), since data() and operator() throw. Those two,
/// invalidate(), evict() and the destructor first wait for the asynchronous calls that conflict
/// with them.
template <class T>
class Resident : public MatrixView<T> {
 public:
  using Value = std::remove_const_t<T>;

  /// Makes a column-major matrix of zeros, which it owns. Throws InvalidArgument if a size is
  /// negative or too large to address.
  Resident(Index rows, Index cols, const ResidentOptions& options = {})
      : Resident(col_major(static_cast<T*>(nullptr), rows, cols), false, options) {}

  /// Returns a column-major matrix that owns a copy of `source`. Throws InvalidArgument unless the
  /// source is resident, or is host memory that names no stream.
  [[nodiscard]] static Resident copy_of(InputView<Value> source,
                                        const ResidentOptions& options = {}) {
    Resident result(source.rows(), source.cols(), options);
    detail::copy(nullptr, source, result);
    return result;
  }

  /// Returns a matrix whose host copy is `memory`, which must outlive it. That memory is sure to be
  /// up to date only after read(), write() or evict(), and once the matrix is destroyed. Throws
  /// InvalidArgument if `memory` is resident or on a device, or has a step or a stream.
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

  /// Brings a borrowed matrix's memory up to date. It cannot report that the matrix was lost, so
  /// call read() first if you rely on the result.
  ~Resident() { detail::touch(owner_.get(), detail::Touch::release); }

  /// Returns a view of the elements on the host, and blocks to download them if need be. The view
  /// is good until a call writes the matrix. Throws DataLost if the only copy was on a device that
  /// failed.
  [[nodiscard]] MatrixView<const Value> read() const { return on_host(detail::Touch::read); }

  /// As read(), but the elements may be changed, so the device's copy is no longer valid. The view
  /// is good until the next call that takes the matrix.
  [[nodiscard]] MatrixView<T> write() { return on_host(detail::Touch::write); }

  /// Declares the host's memory to be the only valid copy, without downloading anything. This also
  /// makes a lost matrix usable again. If a call has written the matrix, invalidate it before you
  /// set that memory yourself: until then an eviction may overwrite it.
  void invalidate() { detail::touch(owner_.get(), detail::Touch::invalidate); }

  /// Downloads the matrix if need be, and returns its device memory to the pool. Throws DataLost if
  /// the download fails.
  void evict() { detail::touch(owner_.get(), detail::Touch::evict); }

  /// Returns which sides have a valid copy now. It moves nothing, and does not wait for
  /// asynchronous calls to end.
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
