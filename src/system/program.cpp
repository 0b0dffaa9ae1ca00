#include "system/program.hpp"

#include "basics/hash.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <climits>
#include <cstdlib>
#include <utility>

namespace breakeven::system {
namespace {

std::string link_target(const std::string& link) {
  std::array<char, PATH_MAX> target{};
  const ssize_t length = readlink(link.c_str(), target.data(), target.size());
  return {target.data(), static_cast<std::size_t>(std::max<ssize_t>(length, 0))};
}

/// Its first 4 KiB, with a null after each word.
std::string command_line(const std::string& process) {
  std::array<char, 4096> words{};
  const int file = open((process + "/cmdline").c_str(), O_RDONLY | O_CLOEXEC);
  const ssize_t length = read(file, words.data(), words.size());
  close(file);
  return {words.data(), static_cast<std::size_t>(std::max<ssize_t>(length, 0))};
}

std::string_view take_word(std::string_view& words) {
  const std::string_view word = words.substr(0, words.find('\0'));
  words.remove_prefix(std::min(word.size() + 1, words.size()));
  return word;
}

/// The script is the first file that the command names, or the module or text that an interpreter
/// is given. Returns whether it is such a text. An edited script is another, since it may now
/// choose its own device.
bool add_script(Hash& hash, const std::string& process) {
  const std::string line = command_line(process);
  const std::string folder = link_target(process + "/cwd");
  std::string_view words = line;
  take_word(words);
  constexpr int most_words = 16;
  for (int i = 0; i < most_words && !words.empty(); ++i) {
    std::string_view word = take_word(words);
    if (word == "-m" || word == "-c" || word == "-e") {
      hash.add(folder).add(take_word(words));
      return true;
    }
    word.remove_prefix(word.starts_with("--") ? word.find('=') + 1 : 0);
    const std::string path = (word.starts_with('/') ? "" : folder + "/").append(word);
    if (struct stat file{}; stat(path.c_str(), &file) == 0 && S_ISREG(file.st_mode)) {
      hash.add(path).add(static_cast<std::uint64_t>(file.st_mtime));
      break;
    }
  }
  return false;
}

}  // namespace

Program Program::identify() {
  const std::string executable = link_target("/proc/self/exe");
  Hash hash;
  hash.add(executable);
  // Every program's workers run the same module, so they are told apart by whose they are.
  if (const std::string parent = "/proc/" + std::to_string(getppid());
      add_script(hash, "/proc/self") && link_target(parent + "/exe") == executable) {
    add_script(hash, parent);
  }
  return {hash.value(), settings_hash(), getpid(), std::chrono::steady_clock::now()};
}

std::string Program::early_marker() const { return history_file(key, ".early"); }

std::uint64_t settings_hash() {
  std::uint64_t sum = 0;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view setting = *entry;
    for (const std::string_view start :
         {"BREAKEVEN_", "CUDA_VISIBLE_DEVICES=", "CUDA_DEVICE_ORDER=", "XDG_CACHE_HOME="}) {
      sum += setting.starts_with(start) ? Hash().add(setting).value() : 0;
    }
  }
  return sum;
}

std::string cache_folder() {
  if (const char* cache = std::getenv("XDG_CACHE_HOME"); cache != nullptr && cache[0] == '/') {
    return std::string(cache) + "/breakeven";
  }
  const char* home = std::getenv("HOME");
  return home == nullptr || home[0] == '\0' ? "" : std::string(home) + "/.cache/breakeven";
}

std::string history_file(std::uint64_t key, const char* extension) {
  std::array<char, 16> digits{};
  char* const end = std::to_chars(digits.begin(), digits.end(), key, 16).ptr;
  const std::string folder = cache_folder();
  return folder.empty() ? "" : folder + "/history/" + std::string(digits.begin(), end) + extension;
}

}  // namespace breakeven::system
