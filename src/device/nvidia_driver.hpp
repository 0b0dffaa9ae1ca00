#pragma once

#include <thread>

namespace breakeven::device {

/// Starts NVIDIA's driver, unless that has been done. Throws DeviceError with the cause.
void start_driver();

/// Creates a card's context on a thread, which takes longer than loading cuBLAS and cuSOLVER and
/// need not wait for them. Whoever opens the card meanwhile shares it and keeps it alive, and hears
/// of any failure. The driver must have started.
class EarlyContext {
 public:
  explicit EarlyContext(int index);
  EarlyContext(const EarlyContext&) = delete;
  EarlyContext& operator=(const EarlyContext&) = delete;
  ~EarlyContext();

 private:
  int (*release_)(int);
  int card_ = 0;
  bool is_retained_ = false;
  std::thread thread_;
};

}  // namespace breakeven::device
