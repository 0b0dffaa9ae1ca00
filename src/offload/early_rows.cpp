#include "offload/early_rows.hpp"

#include "system/guards.hpp"

namespace breakeven::offload {
namespace {

void copy_columns(Storage from, Storage to, const transfer::Block& block, Range cols) noexcept {
  host::copy(from.at(0, cols.begin, block.scalar), to.at(0, cols.begin, block.scalar),
             {block.rows, cols.size(), block.scalar}, 1);
}

}  // namespace

EarlyRows::EarlyRows(transfer::Runtime& runtime, const transfer::Request& rows,
                     transfer::EventPtr finished, int threads)
    : runtime_(runtime), rows_(rows), finished_(std::move(finished)), threads_(threads) {
  try {
    input_ = host::Matrix(rows.block.rows, rows.block.cols, rows.block.scalar);
    thread_ = system::quiet_thread([this] { run(); });
  } catch (const std::exception&) {
    // The rows then come with the rest.
  }
}

// The caller is launching kernels meanwhile, and must keep its core.
void EarlyRows::run() noexcept {
  const transfer::Block& block = rows_.block;
  try {
    const auto bytes =
        static_cast<double>(transfer::bytes_of(block.rows * block.cols, block.scalar));
    host::for_each_part(block.cols, bytes, std::max(threads_ / 2, 1), [&](Range cols) {
      if (!is_too_late_) {
        copy_columns(block.host, input_.storage(), block, cols);
      }
    });
    finished_->wait();
    has_begun_ = !is_too_late_;
    if (has_begun_) {
      runtime_.wait(*runtime_.download(rows_));
    }
  } catch (...) {
    failure_ = std::current_exception();
  }
}

void EarlyRows::stop() noexcept {
  is_too_late_ = true;
  if (thread_.joinable()) {
    thread_.join();
  }
}

Index EarlyRows::finish() {
  stop();
  if (failure_) {
    std::rethrow_exception(failure_);
  }
  return has_begun_ ? rows_.block.rows : 0;
}

void EarlyRows::restore(Index first) noexcept {
  stop();
  const transfer::Block& block = rows_.block;
  if (has_begun_) {
    copy_columns(input_.storage(), block.host, block, {first, block.cols});
  }
}

}  // namespace breakeven::offload
