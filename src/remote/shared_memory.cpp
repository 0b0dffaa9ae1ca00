#include "remote/shared_memory.hpp"

#include "system/files.hpp"

#include <breakeven/errors.hpp>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace breakeven::remote {

system::Descriptor make_shared_file(std::size_t bytes) {
  system::Descriptor file(memfd_create("breakeven", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  if (!file || ftruncate(file.get(), static_cast<off_t>(bytes)) != 0 ||
      fcntl(file.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0) {
    throw OutOfMemory("making shared memory: " + system::last_error());
  }
  return file;
}

Mapping::Mapping(const system::Descriptor& file) : data_(nullptr, Unmap{0}) {
  struct stat status {};
  fstat(file.get(), &status);
  const auto size = static_cast<std::size_t>(status.st_size);
  void* data = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  if (data == MAP_FAILED) {
    throw OutOfMemory("mapping shared memory: " + system::last_error());
  }
  data_ = {static_cast<std::byte*>(data), Unmap{size}};
  madvise(data, size, MADV_DONTFORK);
}

void Mapping::Unmap::operator()(std::byte* data) const noexcept { munmap(data, bytes); }

}  // namespace breakeven::remote
