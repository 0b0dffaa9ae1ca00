#pragma once

#include <breakeven/context.hpp>
#include <breakeven/detail/operand.hpp>
#include <breakeven/statistics.hpp>

#include <memory>
#include <string_view>

// The transfer runtime, for programs that manage memory themselves. Everything here concerns the
// first device in use. Buffers and transfers may outlive their Context.
namespace breakeven {

namespace detail {
struct Memory;
struct Copy;

struct Buffer {
  std::shared_ptr<Memory> memory;
  void* data = nullptr;
  MemorySpace space = MemorySpace::host;
};

BREAKEVEN_API Buffer allocate(Context& ctx, MemorySpace space, Index rows, Index cols,
                              ScalarType scalar, std::string_view tag);
}  // namespace detail

/// Owns an uninitialized, column-major matrix from one of the Context's pools. Destroying it gives
/// the memory back, and the pool does not reuse that until the transfers that were started on it
/// have ended. A buffer that has been moved from must not be used.
template <Scalar T, MemorySpace Space>
class Buffer {
 public:
  /// Allocates a `rows` x `cols` matrix, which `tag` names in the pool's log. Unless the mode is
  /// cpu, a pinned or device buffer first starts the device and waits for it. Throws OutOfMemory if
  /// the memory or the pool's budget is used up, and InvalidArgument for an impossible size.
  Buffer(Context& ctx, Index rows, Index cols = 1, std::string_view tag = "user")
      : buffer_(detail::allocate(ctx, Space, rows, cols, detail::scalar_type_of<T>, tag)),
        rows_(rows),
        cols_(cols) {}
  Buffer(Buffer&&) noexcept = default;
  Buffer& operator=(Buffer&&) noexcept = default;
  ~Buffer() = default;

  /// Returns the address of the first element. For a DeviceBuffer that is a device pointer.
  [[nodiscard]] T* data() const { return static_cast<T*>(buffer_.data); }
  /// Returns a view of the whole buffer for any operation. It is valid while the buffer lives.
  [[nodiscard]] MatrixView<T> view() const {
    return col_major(data(), rows_, cols_).in(buffer_.space);
  }
  /// This is for upload() and download(), and is not part of the API.
  [[nodiscard]] const std::shared_ptr<detail::Memory>& memory() const { return buffer_.memory; }

 private:
  detail::Buffer buffer_;
  Index rows_;
  Index cols_;
};

/// A buffer of page-locked host memory, which skips staging. With no device it is ordinary memory.
template <Scalar T>
using PinnedBuffer = Buffer<T, MemorySpace::pinned>;

/// A buffer of device memory. With no device, making one throws DeviceError.
template <Scalar T>
using DeviceBuffer = Buffer<T, MemorySpace::device>;

/// A handle to an upload or download in progress. The host matrix must stay valid until the
/// transfer ends. Destroying the last copy of the handle waits for that, and discards any error. A
/// handle that has been moved from counts as done.
///
/// A transfer is not ordered with other transfers or with operations on the same memory, so wait
/// for one before starting the next.
class BREAKEVEN_API Transfer {
 public:
  explicit Transfer(std::shared_ptr<detail::Copy> copy);

  /// Returns whether wait() would return or throw at once. It does not block.
  [[nodiscard]] bool done() const;

  /// Blocks until the data has arrived. Throws DeviceError if the copy failed, and also during exit
  /// or in the child of a fork, where the device is out of reach.
  void wait() const;

 private:
  std::shared_ptr<detail::Copy> copy_;
};

namespace detail {
BREAKEVEN_API Transfer start_copy(const std::shared_ptr<Memory>& memory, Operand source,
                                  Operand destination);
}

// The next two return without waiting for the copy. The host matrix must have the buffer's shape
// and be column-major, with any leading dimension. They throw InvalidArgument if it is not, or if
// it is conjugated, resident or on a device, or has a step or a stream.

/// Starts to copy a host matrix to a buffer. The source must not change until the transfer ends.
template <Scalar T>
[[nodiscard]] Transfer upload(InputView<T> source, const DeviceBuffer<T>& destination) {
  return detail::start_copy(destination.memory(), source, destination.view());
}

/// Starts to copy a buffer to a host matrix, which must not be used until the transfer ends.
template <Scalar T>
[[nodiscard]] Transfer download(const DeviceBuffer<T>& source, MatrixView<T> destination) {
  return detail::start_copy(source.memory(), source.view(), destination);
}

/// Returns the first device's totals since it started, and the state of its pools. They are all
/// zero while no device has started, and this does not start one.
[[nodiscard]] BREAKEVEN_API TransferStatistics transfer_statistics(const Context& ctx);

/// Gives the first device's cached pinned and device memory back to the driver. Memory that a
/// buffer, a resident matrix or a running call holds is not affected.
BREAKEVEN_API void release_cached_memory(Context& ctx);

}  // namespace breakeven
