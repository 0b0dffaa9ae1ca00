#include "cli/output_file.hpp"

#include <breakeven/errors.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <system_error>

namespace breakeven::cli {
namespace {

/// Closes the descriptor whatever happens. Returns the first `errno`, or 0.
int write_and_close(int descriptor, std::string_view text, bool syncs) {
  int error = 0;
  while (!text.empty() && error == 0) {
    const ssize_t written = write(descriptor, text.data(), text.size());
    if (written >= 0) {
      text.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno != EINTR) {
      error = errno;
    }
  }
  if (error == 0 && syncs && fsync(descriptor) != 0 && errno != EINVAL) {
    error = errno;
  }
  return close(descriptor) != 0 && error == 0 ? errno : error;
}

mode_t mode_of_new_files() {
  const mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
}

/// Even to a file that does not exist yet.
std::filesystem::path end_of_links(std::filesystem::path path) {
  std::error_code error;
  while (std::filesystem::is_symlink(path, error)) {
    path = path.parent_path() / std::filesystem::read_symlink(path);
  }
  return path;
}

int try_to_write(const std::filesystem::path& file, std::string_view text) {
  if (is_standard_output(file)) {
    return write_and_close(dup(STDOUT_FILENO), text, false);
  }
  struct stat old {};
  const bool exists = stat(file.c_str(), &old) == 0;
  if (exists ? access(file.c_str(), W_OK) != 0 : errno != ENOENT) {
    return errno;
  }
  if (exists && !S_ISREG(old.st_mode)) {
    const int descriptor = open(file.c_str(), O_WRONLY | O_CLOEXEC);
    return descriptor < 0 ? errno : write_and_close(descriptor, text, false);
  }
  const std::filesystem::path target = end_of_links(file);
  std::string draft = target.parent_path() / ".breakeven-XXXXXX";
  const int descriptor = mkostemp(draft.data(), O_CLOEXEC);
  if (descriptor < 0) {
    return errno;
  }
  fchmod(descriptor, exists ? old.st_mode & 0777 : mode_of_new_files());
  int error = write_and_close(descriptor, text, true);
  if (error == 0 && rename(draft.c_str(), target.c_str()) != 0) {
    error = errno;
  }
  if (error != 0) {
    unlink(draft.c_str());
  }
  return error;
}

}  // namespace

bool is_standard_output(const std::filesystem::path& file) {
  struct stat named {};
  struct stat output {};
  return file == "-" || (stat(file.c_str(), &named) == 0 && fstat(STDOUT_FILENO, &output) == 0 &&
                         named.st_dev == output.st_dev && named.st_ino == output.st_ino);
}

void write_output(const std::filesystem::path& file, std::string_view text) {
  std::signal(SIGXFSZ, SIG_IGN);  // It would end the process with the draft still there.
  if (const int error = try_to_write(file, text); error != 0) {
    throw Error("cannot write " + file.string() + ": " + std::generic_category().message(error));
  }
}

}  // namespace breakeven::cli
