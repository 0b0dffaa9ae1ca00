#pragma once

#include <gtest/gtest.h>
#include <linux/userfaultfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstddef>
#include <stdexcept>
#include <thread>

namespace breakeven::testing {

inline constexpr std::size_t page = 4096;

/// A userfaultfd that marks writes and lets them go ahead, or -1. No watch is told of it.
inline int open_write_tracking() {
  constexpr int user_mode_only = 1;
  const auto faults = static_cast<int>(syscall(SYS_userfaultfd, user_mode_only));
  uffdio_api api{UFFD_API, 1U << 15U, 0};
  if (faults >= 0 && syscall(SYS_ioctl, faults, UFFDIO_API, &api) != 0) {
    close(faults);
    return -1;
  }
  return faults;
}

/// Asked apart from the library, so that a fault of its own cannot turn the tests off.
inline bool kernel_can_watch() { return close(open_write_tracking()) == 0; }

/// Memory that a test can unmap, move and share as it likes.
class Mapped {
 public:
  explicit Mapped(std::size_t bytes, int flags = MAP_PRIVATE | MAP_ANONYMOUS, int file = -1)
      : bytes_(bytes), data_(map(nullptr, bytes, flags, file)) {}
  Mapped(const Mapped&) = delete;
  Mapped& operator=(const Mapped&) = delete;
  ~Mapped() { munmap(data_, bytes_); }

  [[nodiscard]] std::byte* data() const { return data_; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  /// Puts fresh pages in the place of some.
  void replace(std::size_t offset, std::size_t bytes,
               int flags = MAP_PRIVATE | MAP_ANONYMOUS) const {
    map(data_ + offset, bytes, flags | MAP_FIXED, -1);
  }

  /// Moves all of the other's pages here, and leaves it fresh ones.
  void take_pages_of(const Mapped& other) const {
    if (mremap(other.data_, bytes_, bytes_, MREMAP_MAYMOVE | MREMAP_FIXED | MREMAP_DONTUNMAP,
               data_) != data_) {
      throw std::runtime_error("mremap failed");
    }
  }

 private:
  static std::byte* map(void* at, std::size_t bytes, int flags, int file) {
    void* memory = mmap(at, bytes, PROT_READ | PROT_WRITE, flags, file, 0);
    if (memory == MAP_FAILED) {
      throw std::runtime_error("mmap failed");
    }
    return static_cast<std::byte*>(memory);
  }

  std::size_t bytes_;
  std::byte* data_;
};

/// Has the kernel write a value, as it would a file's contents.
inline void write_by_system_call(void* to, double value) {
  int ends[2];
  ASSERT_EQ(pipe(ends), 0);
  EXPECT_EQ(write(ends[1], &value, sizeof value), sizeof value);
  EXPECT_EQ(read(ends[0], to, sizeof value), sizeof value);
  close(ends[0]);
  close(ends[1]);
}

template <class Condition>
bool comes_true(const Condition& condition) {
  for (int waited = 0; waited < 6000 && !condition(); ++waited) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return condition();
}

}  // namespace breakeven::testing
