#include "remote/messages.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cmath>
#include <cstring>

namespace breakeven::remote {
namespace {

/// A message with room for one descriptor.
struct Envelope {
  Envelope(void* data, std::size_t bytes) : contents{data, bytes} {
    header.msg_iov = &contents;
    header.msg_iovlen = 1;
    header.msg_control = control.data();
    header.msg_controllen = CMSG_LEN(sizeof(int));
  }

  iovec contents;
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr header{};
};

}  // namespace

bool send_bytes(const system::Descriptor& socket, const void* data, std::size_t bytes,
                const system::Descriptor* attachment) {
  Envelope envelope(const_cast<void*>(data), bytes);
  if (attachment == nullptr) {
    envelope.header.msg_controllen = 0;
  } else {
    cmsghdr* part = CMSG_FIRSTHDR(&envelope.header);
    part->cmsg_len = CMSG_LEN(sizeof(int));
    part->cmsg_level = SOL_SOCKET;
    part->cmsg_type = SCM_RIGHTS;
    const int number = attachment->get();
    std::memcpy(CMSG_DATA(part), &number, sizeof number);
  }
  return sendmsg(socket.get(), &envelope.header, MSG_DONTWAIT | MSG_NOSIGNAL) >= 0;
}

Received receive_bytes(const system::Descriptor& socket, void* data, std::size_t bytes,
                       Seconds limit) {
  const int number = socket.get();
  if (pollfd arrival{number, POLLIN, 0}; number >= 0 && limit.count() > 0) {
    poll(&arrival, 1, static_cast<int>(std::ceil(limit.count() * 1e3)));
  }
  Envelope envelope(data, bytes);
  const ssize_t length =
      recvmsg(number, &envelope.header, MSG_DONTWAIT | MSG_CMSG_CLOEXEC | MSG_TRUNC);
  if (length < 0) {
    return {errno == EAGAIN ? Received::Kind::nothing_yet : Received::Kind::end};
  }
  Received received{length == static_cast<ssize_t>(bytes) ? Received::Kind::message
                                                          : Received::Kind::end};
  if (cmsghdr* part = CMSG_FIRSTHDR(&envelope.header);
      part != nullptr && part->cmsg_type == SCM_RIGHTS && part->cmsg_len == CMSG_LEN(sizeof(int))) {
    int attached = -1;
    std::memcpy(&attached, CMSG_DATA(part), sizeof attached);
    received.attachment = system::Descriptor(attached);
  }
  return received;
}

std::optional<pid_t> own_peer(const system::Descriptor& socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  if (getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 ||
      peer.uid != geteuid()) {
    return std::nullopt;
  }
  return peer.pid;
}

}  // namespace breakeven::remote
