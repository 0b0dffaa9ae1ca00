#pragma once

#include <pthread.h>

namespace breakeven::system {

/// Holds back pthread_cancel() for a scope. The thread ends at its next cancellation point after
/// that, when no transfer is still writing to its memory.
class Uncancellable {
 public:
  Uncancellable() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &saved_); }
  Uncancellable(const Uncancellable&) = delete;
  Uncancellable& operator=(const Uncancellable&) = delete;
  ~Uncancellable() { pthread_setcancelstate(saved_, nullptr); }

 private:
  int saved_ = PTHREAD_CANCEL_ENABLE;
};

}  // namespace breakeven::system
