#include "host/guards.hpp"

#include <dlfcn.h>
#include <pthread.h>

#include <atomic>
#include <vector>

namespace breakeven::host {
namespace {

std::atomic<unsigned> generation{0};
[[maybe_unused]] const int fork_handler = pthread_atfork(nullptr, nullptr, [] { ++generation; });

// The counter lives in the drop-in so that every module with a copy of this code shares it.
int* dropin_depth() {
  static const auto accessor = [] {
    void* dropin = loaded_dropin();
    void* symbol = dropin == nullptr ? nullptr : dlsym(dropin, "breakeven_blas_depth");
    return reinterpret_cast<int* (*)()>(symbol);
  }();
  return accessor == nullptr ? nullptr : accessor();
}

}  // namespace

void run_together(std::size_t count, const std::function<void(std::size_t)>& body) {
  std::vector<std::thread> threads;
  try {
    threads.reserve(count);
    while (threads.size() + 1 < count) {
      threads.push_back(quiet_thread([&body, member = threads.size() + 1] { body(member); }));
    }
  } catch (const std::exception&) {
    // This thread does the rest.
  }
  for (std::size_t member = 0; member < count; member += member == 0 ? threads.size() + 1 : 1) {
    body(member);
  }
  for (std::thread& thread : threads) {
    thread.join();
  }
}

void* loaded_dropin() { return dlopen(BREAKEVEN_DROPIN_SONAME, RTLD_LAZY | RTLD_NOLOAD); }

unsigned fork_generation() { return generation.load(std::memory_order_relaxed); }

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

}  // namespace breakeven::host
