#pragma once

#include "remote/client.hpp"
#include "remote/visits.hpp"
#include "system/detached.hpp"
#include "tests/api/scoped_variable.hpp"
#include "tests/support/contexts.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <thread>

namespace breakeven::testing {

/// Waits for something that another process will bring about. False if a minute passes first.
template <class Condition>
bool eventually(const Condition& holds) {
  for (int tries = 0; tries < 12000 && !holds(); ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return holds();
}

/// A fixture whose servers are its own, and end with it. It can turn their simulated dials.
class ServerTest : public ::testing::Test {
 protected:
  void SetUp() override {
    const system::Descriptor file(open(dials_file_.c_str(), O_RDWR | O_CREAT, S_IRUSR | S_IWUSR));
    ASSERT_EQ(ftruncate(file.get(), sizeof(Simulation)), 0);
    dials_ =
        new (mmap(nullptr, sizeof(Simulation), PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0))
            Simulation;
    // This client opens no card. The server would tidy up after it while the test runs, and those
    // calls into the device could meet a failure that was meant for the test's own.
    try {
      if (remote::Client(remote::Address::of(served_options()), 0, {}).device_names().empty()) {
        skip_without_device("the server found none");
      }
    } catch (const DeviceError& error) {
      skip_without_device(error.what());
    }
  }

  void TearDown() override {
    for (const remote::RunningServer& server : remote::running_servers()) {
      kill(server.process, SIGTERM);
      EXPECT_TRUE(system::await_end_of(server.process, Seconds(60)));
    }
    munmap(dials_, sizeof(Simulation));
  }

  static Options served_options() {
    Options options = forced_options();
    options.server = true;
    options.pinned_memory = {.bytes = std::size_t{1} << 20};
    options.idle_seconds = 60;
    return options;
  }

  /// The one that is running.
  static pid_t server() {
    const std::vector<remote::RunningServer> servers = remote::running_servers();
    return servers.size() == 1 ? servers.front().process
                               : throw Error("there is not just one server");
  }

  [[nodiscard]] Simulation& servers_dials() const { return *dials_; }

 private:
  TemporaryFolder folder_;
  std::string dials_file_ = folder_.path() / "dials";
  ScopedVariable runtime_{"XDG_RUNTIME_DIR", folder_.path()};
  ScopedVariable shared_{shared_dials_variable, dials_file_};
  Simulation* dials_ = nullptr;
};

}  // namespace breakeven::testing
