#include "system/loaded_code.hpp"

#include "system/fork_fence.hpp"
#include "system/image.hpp"

#include <linux/userfaultfd.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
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

// Few objects import ioctl(), which spares reading most of a program's code.
bool uses_userfaultfd(const Image& image) {
  bool calls_ioctl = false;
  image.each_import([&](const Image::Import& import) {
    calls_ioctl = calls_ioctl || std::string_view(import.name) == "ioctl";
  });
  const auto request =
      std::bit_cast<std::array<char, 4>>(static_cast<std::uint32_t>(userfaultfd_handshake()));
  return calls_ioctl &&
         std::ranges::any_of(image.contents(PF_R | PF_X), [&](std::string_view code) {
           return code.find(request.data(), 0, request.size()) != std::string_view::npos;
         });
}

template <bool (*IsUser)(const Image&)>
std::string first_user() {
  // The loader's count of what it has added, when nothing was last found.
  static constinit std::atomic<unsigned long long> cleared_at{0};
  struct Search {
    unsigned long long additions = 0;
    std::string user;
  } search;
  const ForkFence fence;
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t /*size*/, void* state) {
        auto& [additions, user] = *static_cast<Search*>(state);
        additions = object->dlpi_adds;
        if (additions != cleared_at && IsUser(Image(*object))) {
          user = *object->dlpi_name == '\0' ? "its own code" : object->dlpi_name;
        }
        return user.empty() ? 0 : 1;
      },
      &search);
  if (search.user.empty()) {
    cleared_at = search.additions;
  }
  return search.user;
}

}  // namespace

std::string user_of_cuda() { return first_user<uses_cuda>(); }

std::string user_of_userfaultfd() { return first_user<uses_userfaultfd>(); }

unsigned long userfaultfd_handshake() {
  static constinit volatile unsigned long request = UFFDIO_API;
  return request;
}

}  // namespace breakeven::system
