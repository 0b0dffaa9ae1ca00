#include "bench/drop_in.hpp"

#include <breakeven/errors.hpp>

#include <fmt/core.h>

#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <vector>

namespace breakeven::bench {

DropIn::DropIn()
    : library_(dlopen(BREAKEVEN_DROP_IN, RTLD_NOW | RTLD_LOCAL)),
      trace_(std::filesystem::temp_directory_path() / fmt::format("breakeven-bench-{}", getpid())) {
  if (library_ == nullptr) {
    throw Error(dlerror());
  }
  setenv("BREAKEVEN_MODE", "gpu", 1);
  setenv("BREAKEVEN_TRACE", trace_.c_str(), 1);
}

DropIn::~DropIn() {
  std::error_code ignored;
  std::filesystem::remove(trace_, ignored);
}

void DropIn::solve(Index n, double* a, double* b, bool cholesky) {
  using Gesv = void(const int*, const int*, double*, const int*, int*, double*, const int*, int*);
  using Posv =
      void(const char*, const int*, const int*, double*, const int*, double*, const int*, int*);
  const int order = static_cast<int>(n);
  const int one = 1;
  int info = 0;
  if (cholesky) {
    reinterpret_cast<Posv*>(dlsym(library_, "dposv_"))("L", &order, &one, a, &order, b, &order,
                                                       &info);
  } else {
    std::vector<int> pivots(n);
    reinterpret_cast<Gesv*>(dlsym(library_, "dgesv_"))(&order, &one, a, &order, pivots.data(), b,
                                                       &order, &info);
  }
  ++calls_;
  if (info != 0) {
    throw Error(fmt::format("the drop-in's solver returned info = {}", info));
  }
}

void DropIn::multiply(Index n, const double* a, const double* x, double* y) {
  using Gemv = void(const char*, const int*, const int*, const double*, const double*, const int*,
                    const double*, const int*, const double*, double*, const int*);
  static auto* const gemv = reinterpret_cast<Gemv*>(dlsym(library_, "dgemv_"));
  const int order = static_cast<int>(n);
  const int step = 1;
  const double one = 1;
  const double zero = 0;
  gemv("N", &order, &order, &one, a, &order, x, &step, &zero, y, &step);
  ++calls_;
}

void DropIn::require_device() const {
  std::ifstream trace(trace_);
  int on_device = 0;
  for (std::string line; std::getline(trace, line);) {
    on_device += line.find(R"("side":"gpu")") != std::string::npos ? 1 : 0;
  }
  if (on_device != calls_) {
    throw Error(
        fmt::format("only {} of the drop-in's {} calls ran on the device", on_device, calls_));
  }
}

}  // namespace breakeven::bench
