#include "system/descriptor.hpp"

#include "system/guards.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <optional>

namespace breakeven::system {
namespace {

std::optional<std::pair<dev_t, ino_t>> file_behind(int number) {
  struct stat status {};
  if (number < 0 || fstat(number, &status) != 0) {
    return std::nullopt;
  }
  return std::pair{status.st_dev, status.st_ino};
}

}  // namespace

Descriptor::Descriptor(int opened) : number_(opened) {
  if (opened >= 0 && opened <= STDERR_FILENO) {
    number_ = fcntl(opened, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(opened);
  }
  file_ = file_behind(number_).value_or(file_);
}

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(number_, other.number_);
  std::swap(file_, other.file_);
  return *this;
}

Descriptor::~Descriptor() {
  if (const int number = get(); number >= 0) {
    close(number);
  }
}

int Descriptor::get() const { return file_behind(number_) == file_ ? number_ : -1; }

bool Descriptor::write(std::string_view text) const {
  const QuietWrites quiet;
  while (!text.empty()) {
    const ssize_t written = ::write(get(), text.data(), text.size());
    if (written < 0 && errno != EINTR) {
      return false;
    }
    text.remove_prefix(std::max<ssize_t>(written, 0));
  }
  return true;
}

void Descriptor::replace(int opened) {
  if (Descriptor fresh(opened); fresh && fresh.file_ == file_) {
    number_ = std::exchange(fresh.number_, -1);
  }
}

std::map<int, std::string> open_descriptors() {
  namespace fs = std::filesystem;
  std::map<int, std::string> targets;
  std::error_code error;
  for (fs::directory_iterator entry("/proc/self/fd", error);
       !error && entry != fs::directory_iterator(); entry.increment(error)) {
    std::error_code closed;
    targets.emplace(std::stoi(entry->path().filename()), fs::read_symlink(entry->path(), closed));
  }
  return error ? decltype(targets){} : targets;
}

[[gnu::no_sanitize("address", "thread")]] void close_from(int first) {
  constexpr long close_range = 436;  // From Linux 5.9.
  rlimit limit{};
  if (syscall(close_range, first, ~0U, 0) != 0 &&
      syscall(SYS_prlimit64, 0, RLIMIT_NOFILE, nullptr, &limit) == 0) {
    for (rlim_t number = first; number < limit.rlim_cur && number < (1U << 20U); ++number) {
      syscall(SYS_close, number);
    }
  }
}

}  // namespace breakeven::system
