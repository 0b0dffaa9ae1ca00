#pragma once

#include <Python.h>
#include <unistd.h>

namespace breakeven::python {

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
  // Before 3.14, Python ends a daemon thread here once it is exiting. The engine's frames must not
  // be unwound, so the thread sleeps instead.
  [[gnu::noinline]] void take_back() {
    struct Sleeper {
      bool is_ending = true;
      ~Sleeper() {
        while (is_ending) {
          pause();
        }
      }
    } sleeper;
    PyEval_RestoreThread(state_);
    sleeper.is_ending = false;
  }

  PyThreadState* state_;
};

}  // namespace breakeven::python
