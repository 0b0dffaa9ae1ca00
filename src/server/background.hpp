#pragma once

#include <atomic>
#include <functional>

namespace breakeven::server {

/// Runs work that no program has asked for on cores that nothing else wants. A BLAS with a thread
/// for each core is many times slower while any other thread takes one of them. At the usual
/// priority, a start takes a program's first LAPACK call from 0.02 s to 0.3 on 16 cores, and a
/// higher nice value is worse.
///
/// The kernel does not let such a thread return to its usual priority. So if the work is starved
/// while clients may be waiting for it, the only remedy is a new server. This lasts as long as the
/// process.
class Background {
 public:
  /// `on_starvation` must end the process.
  explicit Background(std::function<void()> on_starvation);

  /// Returns at once. `work` must not throw.
  void run(std::function<void()> work);

  /// Until this is called, or the server is 0.3 s old, the work has the usual priority. A BLAS's
  /// threads spin as it is loaded, and would hold it up for much of a program's imports.
  void give_way();

  void set_clients(int count) { clients_ = count; }

 private:
  [[noreturn]] void watch();

  std::function<void()> on_starvation_;
  std::atomic<bool> has_given_way_{false};
  std::atomic<int> tasks_{0};
  std::atomic<int> clients_{0};
};

}  // namespace breakeven::server
