#pragma once

#include "remote/address.hpp"

#include <mutex>
#include <optional>

namespace breakeven::server {

/// The socket at which a server is found.
class Listener {
 public:
  /// Takes the name, in place of any socket that nothing listens on. Throws DeviceError.
  Listener(const std::filesystem::path& folder, std::string name);

  /// False if another server has the name.
  [[nodiscard]] bool is_listening() const { return static_cast<bool>(socket_); }
  [[nodiscard]] const system::Descriptor& socket() const { return socket_; }

  /// Empty if nobody is waiting.
  [[nodiscard]] system::Descriptor accept() const;

  /// Frees the name for the next server. Thread-safe.
  void withdraw();

 private:
  [[nodiscard]] std::optional<ino_t> file_behind_name() const;

  remote::SocketFolder folder_;
  std::string name_;
  system::Descriptor socket_;
  std::optional<ino_t> file_;
  std::once_flag withdrawing_;
};

}  // namespace breakeven::server
