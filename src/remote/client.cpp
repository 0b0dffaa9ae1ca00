#include "remote/client.hpp"

#include "device/nvidia_driver.hpp"
#include "remote/remote_device.hpp"

#include <algorithm>

namespace breakeven::remote {

Hello Client::hello() const {
  return {.has_own_cuda = device::is_driver_loaded(),
          .card = card_,
          .idle_seconds = address_.idle_seconds};
}

std::shared_ptr<Connection> Client::connection() {
  const std::lock_guard lock(mutex_);
  return connection_;
}

void Client::adopt(Visit visit) {
  server_ = visit.server;
  has_opened_ = false;
  connection_ = std::make_shared<Connection>(address_, std::move(visit));
  for (const Family family : requested_) {
    connection_->request_kernels(family);
  }
}

void Client::drop(const std::shared_ptr<Connection>& lost, const std::string& reason) {
  constexpr std::chrono::minutes memory_of_loss(1);
  constexpr int most_losses = 8;
  lost->close(reason);
  const std::lock_guard lock(mutex_);
  if (connection_ != lost) {
    return;
  }
  connection_.reset();
  last_loss_ = reason;
  const Clock::time_point now = next_look_ = Clock::now();
  losses_forgotten_ = std::max(losses_forgotten_, now) + memory_of_loss;
  if (lost->was_refused()) {
    failure_ = reason;
  } else if (losses_forgotten_ > now + most_losses * memory_of_loss) {
    failure_ = "too many GPU servers were lost; the last time, " + reason;
  }
}

bool Client::join() {
  constexpr std::chrono::milliseconds between_looks(50);
  // The Welcome tells how far the server has got. It takes a fraction of this on a quiet machine.
  constexpr Seconds patience{0.02};
  std::unique_lock lock(mutex_);
  if (connection_ || !failure_.empty() || !address_.objection.empty() ||
      Clock::now() < next_look_) {
    return connection_ != nullptr;
  }
  next_look_ = Clock::now() + between_looks;
  std::shared_ptr<Connection> joined;
  try {
    if (std::optional<Visit> running = visit_running(address_, hello())) {
      adopt(std::move(*running));
      joined = connection_;
      lock.unlock();
      joined->await_welcome(patience);
    }
  } catch (const DeviceError&) {
    // await() or request() meets the same trouble.
  }
  return joined != nullptr;
}

void Client::request() {
  const std::lock_guard lock(mutex_);
  try {
    if (!connection_ && failure_.empty()) {
      adopt(visit(address_, hello()));
    }
  } catch (const DeviceError& error) {
    failure_ = error.what();
  }
}

void Client::leave() {
  const std::lock_guard lock(mutex_);
  connection_.reset();
}

Client::Progress Client::await(Seconds limit) {
  if (const std::shared_ptr<Connection> current = connection()) {
    try {
      if (!current->await_prepared(limit)) {
        return Progress::preparing;
      }
      const Board& board = *current->board();
      // Another program's server may have failed for want of libraries that this one has.
      if (!current->has_started_server()) {
        board.failure.check();
      }
      if (board.failure.kind != Failure::Kind::none || board.card_count == 0) {
        return Progress::failed;
      }
      current->check_server();
      return Progress::prepared;
    } catch (const DeviceError& error) {
      drop(current, error.what());
    }
  }
  const std::lock_guard lock(mutex_);
  return failure_.empty() ? Progress::unconnected : Progress::failed;
}

bool Client::drop_if_lost() {
  const std::shared_ptr<Connection> current = connection();
  try {
    if (current && current->board() != nullptr) {
      current->require_intact();
      current->check_server();
    }
    return !current;
  } catch (const DeviceError& error) {
    drop(current, error.what());
    return true;
  }
}

std::string Client::await_loss() {
  while (!drop_if_lost()) {
    connection()->await_hang_up();
  }
  return last_loss();
}

std::string Client::last_loss() {
  const std::lock_guard lock(mutex_);
  return last_loss_;
}

double Client::start_up_seconds() {
  const std::shared_ptr<Connection> current = connection();
  const Board* board = current ? current->board() : nullptr;
  if (board == nullptr) {
    return 0;
  }
  return board->is_prepared != 0
             ? board->start_up_seconds
             : Seconds(Clock::now().time_since_epoch()).count() - board->start_time;
}

Gauge Client::gauge() {
  const std::shared_ptr<Connection> current = connection();
  return current && current->board() != nullptr ? current->board()->card.gauge : Gauge{};
}

void Client::request_kernels(Family family) {
  const std::lock_guard lock(mutex_);
  if (std::ranges::find(requested_, family) == requested_.end()) {
    requested_.push_back(family);
    if (connection_) {
      connection_->request_kernels(family);
    }
  }
}

bool Client::has_kernels(Family family) {
  const std::shared_ptr<Connection> current = connection();
  const Board* board = current ? current->board() : nullptr;
  return board != nullptr && board->is_loaded.at(family.index()) != 0;
}

std::vector<std::string> Client::device_names() {
  if (!address_.objection.empty()) {
    throw DeviceError(address_.objection);
  }
  for (;;) {
    request();
    await(Seconds(INFINITY));
    const std::lock_guard lock(mutex_);
    if (!failure_.empty()) {
      throw NoServer(failure_);
    }
    if (!connection_ || connection_->board() == nullptr || connection_->board()->is_prepared == 0) {
      continue;
    }
    const Board& board = *connection_->board();
    board.failure.check();
    std::vector<std::string> names;
    names.reserve(board.card_count);
    for (std::size_t index = 0; index < board.card_count; ++index) {
      names.push_back(board.names.at(index).str());
    }
    return names;
  }
}

std::unique_ptr<device::Device> Client::open(int index) {
  // A connection has one card. The next is made first, so that the server does not end meanwhile.
  if (std::unique_lock lock(mutex_); has_opened_ && connection_) {
    adopt(visit(address_, hello()));
    lock.unlock();
    static_cast<void>(device_names());
  }
  has_opened_ = true;
  std::shared_ptr<Connection> current = connection();
  if (!current || current->board() == nullptr) {
    throw DeviceError("the GPU server has ended");
  }
  return open_device(std::move(current), index, budget_);
}

}  // namespace breakeven::remote
