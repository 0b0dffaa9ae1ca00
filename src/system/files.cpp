#include "system/files.hpp"

#include "basics/formatted.hpp"
#include "system/descriptor.hpp"
#include "system/machine.hpp"

#include <fcntl.h>

#include <cerrno>
#include <cstdio>
#include <random>

namespace breakeven::system {

std::error_code replace_file(const std::filesystem::path& file, std::string_view contents) {
  std::error_code error;
  std::filesystem::create_directories(file.parent_path(), error);
  const std::string partial = formatted("{}.{:x}.partial", file.string(), std::random_device{}());
  const Descriptor out(open(partial.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!out) {
    return error ? error : std::error_code(errno, std::generic_category());
  }
  if (!out.write(contents) || std::rename(partial.c_str(), file.c_str()) != 0) {
    const std::error_code cause(errno, std::generic_category());
    std::filesystem::remove(partial, error);
    return cause;
  }
  return {};
}

std::filesystem::path cache_folder() {
  if (const std::filesystem::path cache = environment("XDG_CACHE_HOME"); cache.is_absolute()) {
    return cache / "breakeven";
  }
  const std::filesystem::path home = environment("HOME");
  return home.empty() ? home : home / ".cache/breakeven";
}

std::string last_error() { return std::generic_category().message(errno); }

}  // namespace breakeven::system
