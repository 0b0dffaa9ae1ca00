#include "server/cards.hpp"

#include "device/loader.hpp"

#include <fmt/ranges.h>

namespace breakeven::server {
namespace {

double monotonic_seconds() {
  return Seconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace

void Cards::begin_pages() {
  if (!pages_.valid()) {
    pages_ = std::async(std::launch::async,
                        [] { return std::make_unique<SharedPages>(usual_staging_bytes()); });
  }
}

void Cards::load() {
  std::unique_lock lock(mutex_);
  load_timing_.start_time = monotonic_seconds();
  begin_pages();
  lock.unlock();
  std::unique_ptr<device::EarlyContext> context;
  try {
    if (device::is_cuda(module_)) {
      device::start_driver(files_.driver);

      context = device::has_one_shared_card() ? std::make_unique<device::EarlyContext>(0) : nullptr;
    }
    backend_ = &device::load_backend(module_, files_);

    names_ = backend_->device_names();

    names_.resize(std::min(names_.size(), remote::most_cards));
    for (int index = 0; index < std::ssize(names_); ++index) {
      exclusive_.push_back(backend_->is_exclusive(index));
    }
  } catch (const std::exception& error) {
    failure_ = error.what();
    on_failure_();
    context.reset();
  }
  lock.lock();
  early_context_ = std::move(context);
  count_ = names_.size();
  load_timing_.seconds = monotonic_seconds() - load_timing_.start_time;
}

const std::vector<std::string>& Cards::names() {
  std::call_once(loading_, [&] { load(); });
  if (!failure_.empty()) {
    throw DeviceError(failure_);
  }
  return names_;
}

Card& Cards::open(std::size_t index) {
  Entry& entry = entries_.at(index);
  const std::lock_guard opening(entry.opening);
  std::unique_lock lock(mutex_);
  if (entry.card) {
    return *entry.card;
  }
  // A later program may have to wait for the back end too.
  entry.timing.start_time = monotonic_seconds() - load_timing_.seconds;
  begin_pages();
  auto pages = std::move(pages_);
  // If the card fails to open, its context goes with this.
  const std::unique_ptr<device::EarlyContext> context = std::move(early_context_);
  lock.unlock();
  holds_exclusive_card_ = holds_exclusive_card_ || is_exclusive(index);
  auto card =
      std::make_unique<Card>(backend_->open(static_cast<int>(index)), std::move(pages), on_loss_);
  lock.lock();
  entry.timing.seconds = monotonic_seconds() - entry.timing.start_time;
  entry.card = std::move(card);
  loader_.add(*entry.card);
  return *entry.card;
}

void Cards::get_ready() {
  loader_.request_common();
  if (const std::lock_guard lock(mutex_); load_timing_.start_time > 0) {
    return;
  }
  background_.run([this] {
    try {
      if (names().size() == 1 && !is_exclusive(0)) {
        open(0);
      }
    } catch (const std::exception&) {
      // A client hears the cause when it asks for the card.
    }
  });
}

Cards::Timing Cards::timing_of(std::size_t card) {
  const std::lock_guard lock(mutex_);
  if (const Timing timing = entries_.at(card % std::max<std::size_t>(count_, 1)).timing;
      timing.start_time > 0) {
    return timing;
  }
  const bool is_loading = load_timing_.start_time > 0 && load_timing_.seconds == 0;
  return {is_loading ? load_timing_.start_time : monotonic_seconds() - load_timing_.seconds};
}

bool Cards::is_worth_keeping() {
  const std::lock_guard lock(mutex_);
  return !holds_exclusive_card_ && (count_ > 0 || load_timing_.seconds == 0);
}

std::string Cards::description() {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> started;
  for (const Entry& entry : entries_) {
    if (entry.card) {
      started.push_back(entry.card->description());
    }
  }
  return started.empty() ? "no card has started" : fmt::to_string(fmt::join(started, "; "));
}

}  // namespace breakeven::server
