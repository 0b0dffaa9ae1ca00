#include "cache/history_files.hpp"

#include "basics/formatted.hpp"
#include "basics/hash.hpp"
#include "system/files.hpp"

#include <algorithm>
#include <fstream>
#include <vector>

namespace breakeven::cache {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_history_files = 128;
constexpr std::uintmax_t most_history_bytes = 1 << 20;

/// A release that changes what the files hold changes this word, and so passes over the old ones.
std::string heading_for(std::string_view contents) {
  return formatted("breakeven history 4 {:016x}\n", Hash().add(contents).value());
}

void remove_oldest(const fs::path& folder) {
  std::error_code ignored;
  std::vector<std::pair<fs::file_time_type, fs::path>> files;
  for (fs::directory_iterator entry(folder, ignored), end; entry != end; entry.increment(ignored)) {
    files.emplace_back(entry->last_write_time(ignored), entry->path());
  }
  std::ranges::sort(files, std::greater{});
  for (std::size_t i = most_history_files; i < files.size(); ++i) {
    fs::remove(files[i].second, ignored);
  }
}

}  // namespace

std::string history_file(std::uint64_t setting) {
  const fs::path folder = system::cache_folder();
  return folder.empty() ? folder : folder / "history" / formatted("{:x}.calls", setting);
}

std::optional<std::string> read_history(const std::string& file) {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(file, error);  // It fails for all but a regular file.
  if (error || size > most_history_bytes ||
      fs::last_write_time(file, error) < fs::file_time_type::clock::now() - history_life) {
    return std::nullopt;
  }
  std::string text(size, '\0');
  std::ifstream(file, std::ios::binary).read(text.data(), std::ssize(text));
  std::string contents = text.substr(std::min(heading_for("").size(), text.size()));
  return text.starts_with(heading_for(contents)) ? std::optional(std::move(contents))
                                                 : std::nullopt;
}

void write_history(const std::string& file, std::string_view contents) {
  std::error_code ignored;
  const bool is_new = !fs::exists(file, ignored);
  if (!file.empty() && !system::replace_file(file, heading_for(contents).append(contents)) &&
      is_new) {
    remove_oldest(fs::path(file).parent_path());
  }
}

}  // namespace breakeven::cache
