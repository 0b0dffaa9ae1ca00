#pragma once

#include <cstdint>

namespace breakeven {

/// The call that a program made, which can be passed on to its own library later. It owns nothing,
/// so it may cross between modules that have different C++ runtimes.
class OwnCall {
 public:
  OwnCall() = default;

  /// `make` returns LAPACK's `info`, and must outlive this.
  template <class Function>
  static OwnCall of(const Function& make) {
    OwnCall call;
    call.run_ = [](const void* function) -> std::int64_t {
      return (*static_cast<const Function*>(function))();
    };
    call.function_ = &make;
    return call;
  }

  explicit operator bool() const { return run_ != nullptr; }
  std::int64_t operator()() const { return run_(function_); }

 private:
  std::int64_t (*run_)(const void* function) = nullptr;
  const void* function_ = nullptr;
};

}  // namespace breakeven
