#include "server/kernel_loader.hpp"

#include <algorithm>

namespace breakeven::server {
namespace {

/// Roughly in the order of how many programs use them.
constexpr std::array<Family, 12> common_families{{{Routine::gemm, ScalarType::d},
                                                  {Routine::syrk, ScalarType::d},
                                                  {Routine::solve_lu, ScalarType::d},
                                                  {Routine::potrf, ScalarType::d},
                                                  {Routine::syevd, ScalarType::d},
                                                  {Routine::solve_cholesky, ScalarType::d},
                                                  {Routine::trsm, ScalarType::d},
                                                  {Routine::gesv, ScalarType::d},
                                                  {Routine::qr, ScalarType::d},
                                                  {Routine::gesdd, ScalarType::d},
                                                  {Routine::gemm, ScalarType::z},
                                                  {Routine::gemm, ScalarType::s}}};

}  // namespace

std::optional<KernelLoader::Step> KernelLoader::next_step() const {
  for (const Family family : wanted_) {
    for (Card* card : cards_) {
      if (users_ == 0 && !card->has_loaded(family)) {
        return Step{card, family};
      }
    }
  }
  return std::nullopt;
}

void KernelLoader::start_if_due() {
  if (is_running_ || !next_step()) {
    return;
  }
  background_.run([this] {
    std::unique_lock lock(mutex_);
    while (const std::optional<Step> step = next_step()) {
      lock.unlock();
      step->first->load_kernels(step->second);
      lock.lock();
    }
    is_running_ = false;
    has_stopped_.notify_all();
  });
  is_running_ = true;
}

void KernelLoader::add(Card& card) {
  const std::lock_guard lock(mutex_);
  cards_.push_back(&card);
  start_if_due();
}

void KernelLoader::request_common() {
  const std::lock_guard lock(mutex_);
  for (const Family family : common_families) {
    if (std::ranges::find(wanted_, family) == wanted_.end()) {
      wanted_.push_back(family);
    }
  }
  start_if_due();
}

void KernelLoader::request(Family family) {
  const std::lock_guard lock(mutex_);
  std::erase(wanted_, family);
  wanted_.push_front(family);
  start_if_due();
}

void KernelLoader::begin_use() {
  std::unique_lock lock(mutex_);
  ++users_;
  has_stopped_.wait(lock, [&] { return !is_running_; });
}

bool KernelLoader::end_use() {
  const std::lock_guard lock(mutex_);
  --users_;
  start_if_due();
  return users_ == 0;
}

}  // namespace breakeven::server
