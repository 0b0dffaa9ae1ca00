#include "basics/formatted.hpp"
#include "system/files.hpp"

#include <breakeven/errors.hpp>
#include <breakeven/profile.hpp>

#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

namespace breakeven {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t largest_bytes = std::size_t{4} << 20;

struct Close {
  void operator()(std::FILE* file) const noexcept { static_cast<void>(std::fclose(file)); }
};
using File = std::unique_ptr<std::FILE, Close>;

std::string last_error() { return std::generic_category().message(errno); }

std::string contents(const fs::path& path) {
  const File file(std::fopen(path.c_str(), "rbe"));
  std::string text;
  constexpr std::size_t block = 1 << 16;
  while (file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0) {
    const std::size_t size = text.size();
    text.resize(size + block);
    text.resize(size + std::fread(&text[size], 1, block, file.get()));
    if (text.size() > largest_bytes) {
      throw ProfileError("it is larger than the limit of 4 MiB");
    }
  }
  if (!file || std::ferror(file.get()) != 0) {
    throw ProfileError(last_error());
  }
  return text;
}

}  // namespace

Profile Profile::load(const fs::path& file) {
  try {
    return from_json(contents(file));
  } catch (const ProfileError& error) {
    throw ProfileError(formatted("cannot read the profile {}: {}", file.string(), error.what()));
  }
}

void Profile::save(const fs::path& file) const {
  const auto failure = [&](const std::string& cause) {
    return ProfileError(formatted("cannot save the profile {}: {}", file.string(), cause));
  };
  const std::string text = to_json();
  if (text.size() > largest_bytes) {
    throw failure("it would be larger than the limit of 4 MiB");
  }
  // Renaming must replace what a link points to, and never a device such as /dev/null.
  std::error_code error;
  const fs::path target = fs::weakly_canonical(file, error);
  if (error || (fs::exists(target, error) && !fs::is_regular_file(target, error))) {
    throw failure(error ? error.message() : "it is not a regular file");
  }
  if (const std::error_code cause = system::replace_file(target, text)) {
    throw failure(cause.message());
  }
}

}  // namespace breakeven
