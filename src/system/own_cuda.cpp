#include "system/own_cuda.hpp"

#include "system/fork_fence.hpp"
#include "system/image.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <string_view>

namespace breakeven::system {
namespace {

/// The two parts are kept apart, or this code would find itself. It is Horspool's search, written
/// out because AddressSanitizer ends a program in which memmem() reads across its constants.
[[gnu::no_sanitize("address")]] bool has_word(std::string_view bytes, char initial,
                                              std::string_view rest) {
  const std::size_t length = rest.size();
  std::array<std::size_t, 256> shifts{};
  shifts.fill(length);
  for (std::size_t place = 0; place + 1 < length; ++place) {
    shifts[static_cast<unsigned char>(rest[place])] = length - 1 - place;
  }
  for (std::size_t end = length; end < bytes.size();
       end += shifts[static_cast<unsigned char>(bytes[end])]) {
    std::size_t same = 0;
    while (same < length && bytes[end - same] == rest[length - 1 - same]) {
      ++same;
    }
    if (same == length && bytes[end - length] == initial) {
      return true;
    }
  }
  return false;
}

// The names are among an object's imports, or among its constants if it has the runtime built in.
bool uses_cuda(const Image& image) {
  const std::string_view path = image.path();
  const std::string_view file = path.substr(path.rfind('/') + 1);
  constexpr std::array passed_over{"cuda.so",         "cuda-12.so", "libcuda.so",  "libcudart.so",
                                   "libcudadebugger", "libcublas",  "libcusolver", "libcusparse",
                                   "libnvJitLink",    "libnvrtc",   "libnvidia-"};
  if (std::ranges::any_of(passed_over, [&](const char* name) { return file.starts_with(name); })) {
    return false;
  }
  // Some linkers put the constants with the code.
  const ElfW(Word) constants = image.contents(PF_R).empty() ? PF_R | PF_X : PF_R;
  return std::ranges::any_of(image.contents(constants), [](std::string_view bytes) {
    return has_word(bytes, 'H', "ostRegister") || has_word(bytes, 'L', "aunchKernel");
  });
}

}  // namespace

std::string user_of_cuda() {
  // The loader's count of what it has added, when nothing was last found.
  static constinit std::atomic<std::uint64_t> cleared_at{0};
  std::uint64_t loads = 0;
  std::string user;
  const ForkFence fence;
  find_image([&](const Image& image) {
    loads = image.loads_so_far();
    if (loads != cleared_at && uses_cuda(image)) {
      user = *image.path() == '\0' ? "its own code" : image.path();
    }
    return !user.empty();
  });
  if (user.empty()) {
    cleared_at = loads;
  }
  return user;
}

}  // namespace breakeven::system
