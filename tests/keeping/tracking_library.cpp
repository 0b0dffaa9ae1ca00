// A checkpointer's library, which opens no userfaultfd until it is first asked to track writes.
#include <linux/userfaultfd.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdint>

extern "C" [[gnu::visibility("default")]] bool can_track(void* memory, std::size_t bytes) {
  constexpr int user_mode_only = 1;
  const auto faults = static_cast<int>(syscall(SYS_userfaultfd, user_mode_only));
  uffdio_api api{UFFD_API, 0, 0};
  uffdio_register request{
      {reinterpret_cast<std::uintptr_t>(memory), bytes}, UFFDIO_REGISTER_MODE_WP, 0};
  const bool is_registered =
      ioctl(faults, UFFDIO_API, &api) == 0 && ioctl(faults, UFFDIO_REGISTER, &request) == 0;
  close(faults);
  return is_registered;
}
