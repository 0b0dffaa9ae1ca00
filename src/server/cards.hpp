#pragma once

#include "device/nvidia_driver.hpp"
#include "device/nvidia_libraries.hpp"
#include "server/kernel_loader.hpp"

namespace breakeven::server {

/// The back end and its cards, each started on first need. It lasts as long as the process.
/// Thread-safe.
class Cards {
 public:
  /// `end` ends the process, with a reason for the clients. `on_failure` is called if the back end
  /// cannot be loaded. Any thread may call either.
  Cards(std::filesystem::path backend, device::NvidiaFiles files,
        const std::function<void(const std::string&)>& end, std::function<void()> on_failure)
      : module_(std::move(backend)),
        files_(std::move(files)),
        on_loss_(
            [end](const std::string& cause) { end("the GPU server lost its card: " + cause); }),
        on_failure_(std::move(on_failure)),
        background_([end] { end("the GPU server found no idle core to start on"); }) {}

  [[nodiscard]] Background& background() { return background_; }
  [[nodiscard]] KernelLoader& loader() { return loader_; }

  /// Loads the back end if need be. Throws DeviceError with the cause.
  const std::vector<std::string>& names();

  /// Whether only one process at a time can have a context on it. Needs names().
  [[nodiscard]] bool is_exclusive(std::size_t index) const { return exclusive_.at(index); }

  /// Starts it if need be. Throws DeviceError, and then tries again the next time. Needs names().
  Card& open(std::size_t index);

  /// For a program that has only been launched, and so in the background. It may yet choose among
  /// several cards, or want an exclusive one for itself, so those are left alone.
  void get_ready();

  /// When the start of a card began, or would if it did now, and how long it took.
  struct Timing {
    double start_time = 0;
    double seconds = 0;
  };
  [[nodiscard]] Timing timing_of(std::size_t card);

  [[nodiscard]] bool holds_exclusive_card() const { return holds_exclusive_card_; }

  /// Whether it may wait for clients when it has none. There is no point if it has found no card,
  /// and nobody else could use an exclusive one meanwhile.
  [[nodiscard]] bool is_worth_keeping();

  [[nodiscard]] std::string description();

 private:
  struct Entry {
    std::mutex opening;
    // These need the mutex.
    std::unique_ptr<Card> card;
    Timing timing;
  };

  void load();
  /// Needs the mutex.
  void begin_pages();

  const std::filesystem::path module_;
  const device::NvidiaFiles files_;
  const std::function<void(const std::string&)> on_loss_;
  const std::function<void()> on_failure_;
  Background background_;
  KernelLoader loader_{background_};

  std::once_flag loading_;
  // Written while loading, and never after.
  device::Backend* backend_ = nullptr;
  std::string failure_;
  std::vector<std::string> names_;
  std::vector<bool> exclusive_;

  std::mutex mutex_;
  Timing load_timing_;
  std::size_t count_ = 0;
  std::unique_ptr<device::EarlyContext> early_context_;
  std::future<std::unique_ptr<SharedPages>> pages_;
  std::array<Entry, remote::most_cards> entries_;
  std::atomic<bool> holds_exclusive_card_{false};
};

}  // namespace breakeven::server
