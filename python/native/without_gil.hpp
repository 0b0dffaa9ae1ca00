#pragma once

#include <Python.h>
#include <unistd.h>

namespace breakeven::python {

/// Runs `body`, which may wait for the GIL and must not throw. Before 3.14, Python ends a daemon
/// thread in that wait once it is exiting, by unwinding its stack. Our frames must not be unwound,
/// so the thread sleeps here instead, as it would in later releases.
template <class Body>
[[gnu::noinline]] void shielded(const Body& body) {
  struct Sleeper {
    bool is_ending = true;
    ~Sleeper() {
      while (is_ending) {
        pause();
      }
    }
  } sleeper;
  body();
  sleeper.is_ending = false;
}

/// Lets other Python threads run for a scope.
class WithoutGil {
 public:
  WithoutGil() : state_(PyEval_SaveThread()) {}
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil() { take_back(); }

  /// Runs `body`, which must not throw, with the GIL.
  template <class Body>
  auto with_gil(const Body& body) {
    take_back();
    const auto result = body();
    state_ = PyEval_SaveThread();
    return result;
  }

 private:
  void take_back() {
    shielded([&] { PyEval_RestoreThread(state_); });
  }

  PyThreadState* state_;
};

}  // namespace breakeven::python
