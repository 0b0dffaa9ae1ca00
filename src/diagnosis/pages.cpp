#include "diagnosis/pages.hpp"

#include <breakeven/errors.hpp>

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <sstream>

namespace breakeven::diagnosis {
namespace {

constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;

void* map_anonymous(std::size_t bytes, int flags) {
  return mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
}

}  // namespace

Pages::Pages(std::size_t bytes, Kind kind)
    : bytes_(kind == Kind::huge ? (bytes + huge_page_bytes - 1) & ~(huge_page_bytes - 1) : bytes),
      mapped_bytes_(bytes_),
      mapping_(MAP_FAILED) {
  if (kind == Kind::huge) {
    constexpr int two_mebibytes = 21 << MAP_HUGE_SHIFT;
    mapping_ = map_anonymous(bytes_, MAP_HUGETLB | two_mebibytes);
    is_reserved_ = mapping_ != MAP_FAILED;
  }
  if (!is_reserved_) {
    mapped_bytes_ += huge_page_bytes;
    mapping_ = map_anonymous(mapped_bytes_, 0);
  }
  if (mapping_ == MAP_FAILED) {
    throw OutOfMemory("the host has no memory for the probe's buffers");
  }
  data_ = static_cast<std::byte*>(mapping_) +
          (-reinterpret_cast<std::uintptr_t>(mapping_) & (huge_page_bytes - 1));
  if (kind == Kind::huge && !is_reserved_) {
    madvise(data_, bytes_, MADV_HUGEPAGE);
  }
  std::memset(data_, 0, bytes_);
}

Pages::~Pages() { munmap(mapping_, mapped_bytes_); }

double Pages::huge_share() const {
  if (is_reserved_) {
    return 1;
  }
  // Each mapping has a line "begin-end ...", and then lines such as "AnonHugePages: 2048 kB".
  const auto address = reinterpret_cast<std::uintptr_t>(data_);
  std::ifstream mappings("/proc/self/smaps");
  bool is_ours = false;
  for (std::string line; std::getline(mappings, line);) {
    std::istringstream words(line);
    if (is_ours && line.starts_with("AnonHugePages:")) {
      std::string label;
      double kibibytes = 0;
      words >> label >> kibibytes;
      return std::min(1024 * kibibytes / static_cast<double>(bytes_), 1.0);
    }
    std::uintptr_t begin = 0;
    std::uintptr_t end = 0;
    if (words >> std::hex >> begin && words.get() == '-' && words >> end) {
      is_ours = begin <= address && address < end;
    }
  }
  return 0;
}

}  // namespace breakeven::diagnosis
