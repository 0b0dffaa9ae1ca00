#pragma once

#include <sys/types.h>

#include <map>
#include <string>
#include <string_view>
#include <utility>

namespace breakeven::system {

/// A file descriptor in a program that may close it, and give its number to a file of its own, as
/// daemons do. That file is then neither used nor closed.
class Descriptor {
 public:
  Descriptor() = default;

  /// Takes over the result of open(). It never keeps the number of a standard stream that the
  /// program has closed, where the program's output would land.
  explicit Descriptor(int opened);

  Descriptor(Descriptor&& other) noexcept { *this = std::move(other); }
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();

  /// Whether it was opened.
  explicit operator bool() const { return number_ >= 0; }

  /// The number, or -1 if that no longer stands for our file.
  [[nodiscard]] int get() const;

  /// False, with errno set, if not all of it was written. It raises no signal.
  [[nodiscard]] bool write(std::string_view text) const;

  /// Takes over a new descriptor in place of one that was closed, if it is of the same file.
  void replace(int opened);

 private:
  int number_ = -1;
  std::pair<dev_t, ino_t> file_;
};

/// What each of the process's descriptors stands for, by number. Empty if they cannot be listed.
std::map<int, std::string> open_descriptors();

/// Closes every descriptor from `first` up, as closefrom() does from glibc 2.34. It only makes
/// system calls.
void close_from(int first);

}  // namespace breakeven::system
