#include "bench/harness.hpp"

#include "host/matrix.hpp"
#include "system/machine.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cmath>
#include <mutex>
#include <numeric>
#include <sstream>
#include <thread>

namespace breakeven::bench {
namespace {

void for_columns(MatrixView<const double> matrix, const std::function<void(Range)>& body) {
  host::for_each_part(matrix.cols(), 8.0 * static_cast<double>(matrix.rows() * matrix.cols()),
                      system::usable_cores(), body);
}

}  // namespace

Matrix::Matrix(Index rows, Index cols)
    : rows_(rows), cols_(cols), memory_(nullptr, Unmap{bytes()}) {
  void* memory = mmap(nullptr, bytes(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) {
    throw std::bad_alloc();
  }
  memory_.reset(static_cast<double*>(memory));
}

void Matrix::Unmap::operator()(double* memory) const noexcept { munmap(memory, bytes); }

void fill(MatrixView<double> matrix, const std::function<double(Index, Index)>& element) {
  for_columns(matrix, [&](Range cols) {
    for (Index j = cols.begin; j < cols.end; ++j) {
      for (Index i = 0; i < matrix.rows(); ++i) {
        matrix(i, j) = element(i, j);
      }
    }
  });
}

void copy(MatrixView<const double> from, MatrixView<double> to) {
  host::copy(storage_of(from.data(), from.ld()), storage_of(to.data(), to.ld()),
             {to.rows(), to.cols()}, system::usable_cores());
}

std::vector<double> times(MatrixView<const double> matrix, std::span<const double> vector) {
  std::vector<double> product(matrix.rows());
  std::mutex mutex;
  for_columns(matrix, [&](Range cols) {
    std::vector<double> part(product.size());
    for (Index j = cols.begin; j < cols.end; ++j) {
      for (Index i = 0; i < matrix.rows(); ++i) {
        part[i] += matrix(i, j) * vector[j];
      }
    }
    const std::lock_guard lock(mutex);
    std::ranges::transform(product, part, product.begin(), std::plus());
  });
  return product;
}

double noise(Index seed, Index row, Index col) {
  auto bits = static_cast<std::uint64_t>((seed << 48) + (col << 24) + row + 1);
  for (int round = 0; round < 2; ++round) {
    bits *= 0x9e3779b97f4a7c15U;
    bits ^= bits >> 29U;
  }
  return static_cast<double>(static_cast<std::int64_t>(bits)) * 0x1p-63;
}

double norm(std::span<const double> vector) {
  return std::sqrt(std::inner_product(vector.begin(), vector.end(), vector.begin(), 0.0));
}

double distance(std::span<const double> a, std::span<const double> b) {
  std::vector<double> difference(a.size());
  std::ranges::transform(a, b, difference.begin(), std::minus());
  return norm(difference);
}

double seconds_of(const std::function<void()>& action) {
  const calibration::Stopwatch clock;
  action();
  return clock.seconds();
}

void let_blas_threads_sleep() { std::this_thread::sleep_for(std::chrono::milliseconds(150)); }

std::size_t sets_to_rotate(std::size_t bytes) {
  return std::clamp<std::size_t>((std::size_t{1} << 30) / bytes, 1, 48);
}

void require_device(const Decision& decision) {
  if (decision.side != Side::gpu || decision.redone()) {
    std::ostringstream message;
    message << "the call did not run on the device: " << decision;
    throw Error(message.str());
  }
}

void interleave(std::vector<Contender>& contenders, int rounds, double box_seconds) {
  for (int round = -1; round < rounds; ++round) {
    for (Contender& contender : contenders) {
      std::vector<double>& seconds = contender.seconds;
      if (std::accumulate(seconds.begin(), seconds.end(), 0.0) < box_seconds) {
        const double time = contender.run();
        if (round >= 0 || time > box_seconds) {
          seconds.push_back(time);
        }
      }
    }
  }
}

double result(const std::vector<Contender>& contenders, const std::string& name) {
  const auto found = std::ranges::find(contenders, name, &Contender::name);
  return found == contenders.end() ? NAN : median(found->seconds);
}

}  // namespace breakeven::bench
