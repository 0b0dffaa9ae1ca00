#include "system/guards.hpp"

#include "basics/made_once.hpp"
#include "system/module.hpp"

#include <dlfcn.h>
#include <pthread.h>

#include <cerrno>

namespace breakeven::system {
namespace {

// The counter lives in the drop-in so that every module with a copy of this code shares it.
int* dropin_depth() {
  const auto accessor = made_once([] {
    void* dropin = loaded_dropin();
    void* symbol = dropin == nullptr ? nullptr : dlsym(dropin, "breakeven_blas_depth");
    return reinterpret_cast<int* (*)()>(symbol);
  });
  return accessor == nullptr ? nullptr : accessor();
}

}  // namespace

void* loaded_dropin() { return open_library(BREAKEVEN_DROPIN_SONAME, RTLD_LAZY | RTLD_NOLOAD); }

PassThrough::PassThrough() : depth_(dropin_depth()) {
  if (depth_ != nullptr) {
    ++*depth_;
  }
}

PassThrough::~PassThrough() {
  if (depth_ != nullptr) {
    --*depth_;
  }
}

BlockedSignals::BlockedSignals() {
  sigset_t blocked;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT}) {
    sigdelset(&blocked, fault);
  }
  pthread_sigmask(SIG_BLOCK, &blocked, &saved_);
}

BlockedSignals::~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &saved_, nullptr); }

QuietWrites::QuietWrites() {
  sigemptyset(&raised_);
  sigaddset(&raised_, SIGPIPE);
  sigaddset(&raised_, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &raised_, &saved_);
  // One that is waiting already is the program's. It can only be so if the program blocks it.
  for (const int number : {SIGPIPE, SIGXFSZ}) {
    if (sigset_t pending; sigismember(&saved_, number) == 1 && sigpending(&pending) == 0 &&
                          sigismember(&pending, number) == 1) {
      sigdelset(&raised_, number);
    }
  }
}

QuietWrites::~QuietWrites() {
  const int saved_errno = errno;
  for (const timespec now{}; sigtimedwait(&raised_, nullptr, &now) > 0;) {
  }
  pthread_sigmask(SIG_SETMASK, &saved_, nullptr);
  errno = saved_errno;
}

}  // namespace breakeven::system
