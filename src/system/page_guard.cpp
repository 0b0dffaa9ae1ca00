#include "system/page_guard.hpp"

#include "system/files.hpp"

#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace breakeven::system {
namespace {

// Linux 6.7's interface, which the headers of older systems lack.
constexpr int user_mode_only = 1;
constexpr std::uint64_t protect_writes = 1;
constexpr std::uint64_t protects_unpopulated = 1U << 13U;
constexpr std::uint64_t protects_asynchronously = 1U << 15U;

constexpr std::uint64_t page_is_registered = 1U << 0U;
constexpr std::uint64_t page_is_written = 1U << 1U;
constexpr std::uint64_t page_is_present = 1U << 3U;
constexpr std::uint64_t page_is_swapped = 1U << 4U;

struct FoundPages {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  std::uint64_t categories = 0;
};

struct Scan {
  std::uint64_t size = sizeof(Scan);
  std::uint64_t flags = 0;
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  std::uint64_t walked_to = 0;
  FoundPages* found = nullptr;
  std::uint64_t room = 1;
  std::uint64_t most_pages = 0;
  std::uint64_t inverted = 0;
  std::uint64_t all_of = 0;
  std::uint64_t any_of = 0;
  std::uint64_t returned = 0;
};

struct Protection {
  uffdio_range range;
  std::uint64_t mode;
};

constexpr unsigned long change_protection = _IOWR(UFFDIO, 6, Protection);
constexpr unsigned long scan_pages = _IOWR('f', 16, Scan);

/// If it fails, errno says why.
bool register_pages(const Descriptor& faults, Span pages) {
  uffdio_register request{{pages.begin, pages.bytes()}, UFFDIO_REGISTER_MODE_WP, 0};
  return ioctl(faults.get(), UFFDIO_REGISTER, &request) == 0;
}

void set_protection(const Descriptor& faults, Span pages, std::uint64_t mode) {
  Protection request{{pages.begin, pages.bytes()}, mode};
  ioctl(faults.get(), change_protection, &request);
}

}  // namespace

PageGuard::PageGuard()
    : faults_(static_cast<int>(syscall(SYS_userfaultfd, O_CLOEXEC | user_mode_only))) {
  if (!faults_) {
    throw CannotWatch("userfaultfd is refused (" + last_error() + ")");
  }
  uffdio_api api{UFFD_API, protects_unpopulated | protects_asynchronously, 0};
  // By ioctl() it would be taken for a rival's.
  if (syscall(SYS_ioctl, faults_.get(), UFFDIO_API, &api) != 0) {
    throw CannotWatch("the kernel lacks the write tracking of Linux 6.7");
  }
  page_map_ = Descriptor(open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC));
  if (!page_map_) {
    throw CannotWatch("/proc/self/pagemap cannot be opened (" + last_error() + ")");
  }
}

bool PageGuard::is_alone() const {
  const int own = faults_.get();
  const std::map<int, std::string> descriptors = open_descriptors();
  return descriptors.contains(own) && std::ranges::none_of(descriptors, [&](const auto& other) {
           return other.first != own && other.second == "anon_inode:[userfaultfd]";
         });
}

void PageGuard::require_alone() const {
  if (!is_alone()) {
    throw CannotWatch("the program has another userfaultfd, which may want the same memory");
  }
}

// Registering a part of a mapping would split it, and the program's own mremap() would then fail.
void PageGuard::admit(Span pages, const std::vector<Mapping>& mappings) const {
  require_alone();
  Span covering{pages.begin, pages.begin};
  for (const Mapping& mapping : mappings) {
    if (mapping.span.overlaps(pages) && mapping.span.begin <= covering.end &&
        mapping.is_private_memory) {
      covering = {std::min(covering.begin, mapping.span.begin), mapping.span.end};
    }
  }
  if (!covering.contains(pages)) {
    throw CannotWatch("the matrix is in shared memory, in a mapped file or on the stack");
  }
  if (!register_pages(faults_, covering)) {
    throw CannotWatch("the matrix's memory cannot be registered (" + last_error() + ")");
  }
}

void PageGuard::protect(Span pages) const { set_protection(faults_, pages, protect_writes); }

// The memory may have been freed, and the kernel lifts a protection whoever has set it.
void PageGuard::release(Span pages) const {
  if (is_alone()) {
    set_protection(faults_, pages, 0);
  }
}

// The kernel skips unmapped gaps, and may not call a dropped page written. So this asks for the
// pages that are good, and they must be one unbroken run.
bool PageGuard::is_unwritten(Span pages) const {
  FoundPages found;
  Scan scan{.begin = pages.begin,
            .end = pages.end,
            .found = &found,
            .inverted = page_is_written,
            .all_of = page_is_registered | page_is_written,
            .any_of = page_is_present | page_is_swapped,
            .returned = page_is_registered};
  return ioctl(page_map_.get(), scan_pages, &scan) == 1 && Span{found.begin, found.end} == pages;
}

// Registering our own pages again changes nothing.
bool PageGuard::is_anothers(Span pages) const {
  return !register_pages(faults_, pages) && errno == EBUSY;
}

}  // namespace breakeven::system
