#pragma once

#include <filesystem>
#include <thread>

namespace breakeven::device {

inline constexpr const char* driver_soname = "libcuda.so.1";
inline constexpr const char* no_driver =
    "no NVIDIA driver is installed (libcuda.so.1 cannot be loaded)";

/// Starts NVIDIA's driver, unless that has been done. It is `file`, if that is not empty. Throws
/// DeviceError with the cause.
void start_driver(const std::filesystem::path& file = {});

/// The newest CUDA that it serves, such as 12040 for 12.4. It must have started.
int driver_version();

/// Whether this process has loaded it.
bool is_driver_loaded();

/// Whether it shows just one card, which several processes may use at once. It must have started.
bool has_one_shared_card();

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
