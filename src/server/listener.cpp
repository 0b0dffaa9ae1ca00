#include "server/listener.hpp"

#include "basics/formatted.hpp"
#include "system/files.hpp"

#include <breakeven/errors.hpp>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <thread>

namespace breakeven::server {

Listener::Listener(const std::filesystem::path& folder, std::string name)
    : folder_(folder, true), name_(std::move(name)) {
  const auto refuse = [&] {
    throw DeviceError(formatted("the GPU server cannot make its socket in {}: {}", folder.string(),
                                system::last_error()));
  };
  // Servers that start at once take turns. The lock goes with one that fails.
  constexpr int most_tries = 5000;
  for (int tries = 0; flock(folder_.descriptor().get(), LOCK_EX | LOCK_NB) != 0; ++tries) {
    if (errno != EWOULDBLOCK || tries == most_tries) {
      refuse();
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  if (!folder_.connect(name_)) {
    folder_.remove(name_);
    const sockaddr_un address = folder_.address_of(name_);
    socket_ =
        system::Descriptor(::socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    if (bind(socket_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
        listen(socket_.get(), SOMAXCONN) != 0) {
      refuse();
    }
    file_ = file_behind_name();
  }
  flock(folder_.descriptor().get(), LOCK_UN);
}

std::optional<ino_t> Listener::file_behind_name() const {
  struct stat status {};
  return fstatat(folder_.descriptor().get(), name_.c_str(), &status, AT_SYMLINK_NOFOLLOW) == 0
             ? std::optional(status.st_ino)
             : std::nullopt;
}

system::Descriptor Listener::accept() const {
  return system::Descriptor(accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC));
}

// A client that found this server mute may have given its name to another.
void Listener::withdraw() {
  std::call_once(withdrawing_, [&] {
    if (file_ && file_ == file_behind_name()) {
      folder_.remove(name_);
    }
  });
}

}  // namespace breakeven::server
