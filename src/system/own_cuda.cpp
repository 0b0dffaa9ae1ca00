#include "system/own_cuda.hpp"

#include <link.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <span>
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
bool uses_cuda(const dl_phdr_info& object) {
  const std::string_view path = object.dlpi_name;
  const std::string_view file = path.substr(path.rfind('/') + 1);
  constexpr std::array passed_over{"cuda.so",         "cuda-12.so", "libcuda.so",  "libcudart.so",
                                   "libcudadebugger", "libcublas",  "libcusolver", "libcusparse",
                                   "libnvJitLink",    "libnvrtc",   "libnvidia-"};
  if (std::ranges::any_of(passed_over, [&](const char* name) { return file.starts_with(name); })) {
    return false;
  }
  const std::span segments(object.dlpi_phdr, object.dlpi_phnum);
  const auto loaded_as = [](ElfW(Word) flags) {
    return [=](const ElfW(Phdr) & segment) {
      return segment.p_type == PT_LOAD && segment.p_flags == flags;
    };
  };
  // Some linkers put the constants with the code.
  const auto has_constants =
      loaded_as(std::ranges::any_of(segments, loaded_as(PF_R)) ? PF_R : PF_R | PF_X);
  return std::ranges::any_of(segments, [&](const ElfW(Phdr) & segment) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const std::string_view bytes(reinterpret_cast<const char*>(object.dlpi_addr + segment.p_vaddr),
                                 segment.p_filesz);
    return has_constants(segment) &&
           (has_word(bytes, 'H', "ostRegister") || has_word(bytes, 'L', "aunchKernel"));
  });
}

}  // namespace

std::string user_of_cuda() {
  // The loader's count of what it has added, when nothing was last found.
  static constinit std::atomic<unsigned long long> cleared_at{0};
  struct Search {
    unsigned long long additions = 0;
    const char* user = nullptr;
  } search;
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t /*size*/, void* state) {
        auto& [additions, user] = *static_cast<Search*>(state);
        additions = object->dlpi_adds;
        user = additions != cleared_at && uses_cuda(*object) ? object->dlpi_name : nullptr;
        return user != nullptr ? 1 : 0;
      },
      &search);
  if (search.user == nullptr) {
    cleared_at = search.additions;
    return "";
  }
  return *search.user == '\0' ? "its own code" : search.user;
}

}  // namespace breakeven::system
