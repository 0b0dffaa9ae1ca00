// From a file into device memory.
#include "basics/formatted.hpp"
#include "diagnosis/pages.hpp"
#include "diagnosis/parts.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace breakeven::diagnosis {
namespace {

[[noreturn]] void fail_in(const std::filesystem::path& folder, const char* action) {
  throw Error(formatted("cannot {} a scratch file in {}: {}", action, folder.string(),
                        std::generic_category().message(errno)));
}

int open_nameless(const std::filesystem::path& folder) {
  int descriptor = open(folder.c_str(), O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600);
  if (descriptor < 0) {  // Network file systems need a name, if only for a moment.
    std::string name = folder / ".breakeven-probe-XXXXXX";
    descriptor = mkostemp(name.data(), O_CLOEXEC);
    if (descriptor < 0) {
      fail_in(folder, "create");
    }
    unlink(name.c_str());
  }
  return descriptor;
}

/// Calls `step`, which is pread or pwrite, until it has done all the bytes. False if it fails.
template <class Step>
bool do_all(Step step, const ScratchFile& file, std::byte* data, std::size_t offset,
            std::size_t bytes) {
  for (const std::size_t end = offset + bytes; offset < end;) {
    errno = EIO;  // Stands if the file ends early.
    const ssize_t done =
        step(file.descriptor(), data + offset, end - offset, static_cast<off_t>(offset));
    if (done <= 0 && errno != EINTR) {
      return false;
    }
    offset += std::max<ssize_t>(done, 0);
  }
  return true;
}

bool set_direct(const ScratchFile& file, bool is_direct) {
  const int flags = fcntl(file.descriptor(), F_GETFL) & ~O_DIRECT;
  return fcntl(file.descriptor(), F_SETFL, flags | (is_direct ? O_DIRECT : 0)) == 0;
}

/// Some file systems take O_DIRECT and serve the reads from memory all the same.
bool is_in_memory(const ScratchFile& file, std::size_t bytes) {
  struct statfs system {};
  if (fstatfs(file.descriptor(), &system) == 0 &&
      (system.f_type == TMPFS_MAGIC || system.f_type == RAMFS_MAGIC)) {
    return true;
  }
  void* mapping = mmap(nullptr, bytes, PROT_READ, MAP_SHARED, file.descriptor(), 0);
  if (mapping == MAP_FAILED) {
    return false;  // What cannot be mapped is not in the page cache.
  }
  std::vector<unsigned char> pages(bytes / static_cast<std::size_t>(getpagesize()));
  const bool is_known = mincore(mapping, bytes, pages.data()) == 0;
  munmap(mapping, bytes);
  return !is_known || std::ranges::any_of(pages, [](unsigned char page) { return page % 2 != 0; });
}

}  // namespace

ScratchFile::ScratchFile(std::filesystem::path folder)
    : folder_(std::move(folder)), descriptor_(open_nameless(folder_)) {}

ScratchFile::~ScratchFile() { close(descriptor_); }

void probe_file(Rig& rig, const ScratchFile& file, DeviceProbe& result) {
  constexpr std::size_t piece_bytes = std::size_t{8} << 20;
  set_direct(file, false);
  if (!do_all(pwrite, file, rig.pinned_source(), 0, rig.bytes()) || fsync(file.descriptor()) != 0) {
    fail_in(file.folder(), "write");
  }
  posix_fadvise(file.descriptor(), 0, 0, POSIX_FADV_DONTNEED);

  // The driver's own pinned memory need not be of a kind that O_DIRECT can fill.
  const Pages buffer(rig.bytes(), Pages::Kind::huge);
  Buffer pinned;
  try {
    pinned = rig.pin(buffer.data(), rig.bytes());
  } catch (const DeviceError& error) {
    result.skipped.push_back({"file", error.what()});
    return;
  }
  const bool is_direct =
      set_direct(file, true) && do_all(pread, file, buffer.data(), 0, ProbeSettings::least_bytes);
  set_direct(file, is_direct);

  // Each piece is uploaded while the next is read.
  const Move upload = rig.engine(&device::Stream::upload, rig.device_sink().data, buffer.data());
  const Move move = [&](std::size_t first, std::size_t bytes) {
    const std::size_t piece = std::min(bytes, piece_bytes);
    for (std::size_t offset = first; offset < first + bytes; offset += piece) {
      if (!do_all(pread, file, buffer.data(), offset, piece)) {
        fail_in(file.folder(), "read");
      }
      upload(offset, piece);
    }
  };
  const Figure figure =
      rig.measure({"file", {{buffer.data()}, rig.device_sink()}, move, false}, rig.bytes());
  result.file = {file.folder(), is_direct && !is_in_memory(file, rig.bytes()), figure};
}

}  // namespace breakeven::diagnosis
