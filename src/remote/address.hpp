#pragma once

#include "system/descriptor.hpp"

#include <breakeven/options.hpp>

#include <sys/un.h>

#include <filesystem>
#include <string>
#include <vector>

namespace breakeven::remote {

/// Which server a process may use, and how to start it. Processes share one if they have the same
/// build, user, container and job, the same limits and the same cards.
struct Address {
  /// Reads the environment, as nothing that follows does.
  [[nodiscard]] static Address of(const Options& options);

  std::filesystem::path folder;
  /// The socket's name there.
  std::string name;
  /// The server's command line and environment.
  std::vector<std::string> command;
  std::vector<std::string> environment;
  /// Why none is to be started here; usually empty.
  std::string objection;
  /// How long the server is to stay after this process.
  double idle_seconds = 0;
};

/// Where this user's servers have their sockets.
[[nodiscard]] std::filesystem::path runtime_folder();

/// That folder, open. Whatever becomes of its path, its files are those that were checked.
class SocketFolder {
 public:
  /// Throws DeviceError if it cannot be opened, or if another user could enter it. With
  /// `may_create` it is made if need be. Otherwise a missing one is taken as empty.
  SocketFolder(const std::filesystem::path& folder, bool may_create);

  [[nodiscard]] const system::Descriptor& descriptor() const { return folder_; }

  /// A socket's address, which is short however long the folder's path is.
  [[nodiscard]] sockaddr_un address_of(const std::string& name) const;

  /// Empty if nothing listens there. Throws DeviceError if another user's process does.
  [[nodiscard]] system::Descriptor connect(const std::string& name) const;

  [[nodiscard]] std::vector<std::string> names() const;

  void remove(const std::string& name) const;

 private:
  [[nodiscard]] std::string path() const;

  system::Descriptor folder_;
};

}  // namespace breakeven::remote
