#pragma once

#include "calibration/timing.hpp"

#include <breakeven/breakeven.hpp>

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace breakeven::bench {

/// A column-major FP64 matrix in ordinary pageable memory, with no huge-page advice.
class Matrix {
 public:
  /// Its pages are not touched.
  Matrix(Index rows, Index cols);

  [[nodiscard]] double* data() const { return memory_.get(); }
  [[nodiscard]] std::size_t bytes() const { return rows_ * cols_ * sizeof(double); }
  [[nodiscard]] MatrixView<double> view() const { return col_major(data(), rows_, cols_); }

 private:
  struct Unmap {
    std::size_t bytes;
    void operator()(double* memory) const noexcept;
  };

  Index rows_;
  Index cols_;
  std::unique_ptr<double, Unmap> memory_;
};

// These use threads that end, not the BLAS, whose threads would spin through the next timing.
void fill(MatrixView<double> matrix, const std::function<double(Index row, Index col)>& element);
void copy(MatrixView<const double> from, MatrixView<double> to);
std::vector<double> times(MatrixView<const double> matrix, std::span<const double> vector);

/// In [-1, 1).
double noise(Index seed, Index row, Index col);
double norm(std::span<const double> vector);
double distance(std::span<const double> a, std::span<const double> b);

double seconds_of(const std::function<void()>& action);
using calibration::median;

/// Waits until the host BLAS's threads have stopped spinning.
void let_blas_threads_sleep();

/// Enough sets of operands of this size that none is still in the cache when its turn comes again.
std::size_t sets_to_rotate(std::size_t bytes);

/// Throws unless the device produced the whole result.
void require_device(const Decision& decision);

struct Contender {
  std::string name;
  /// Prepares, runs and checks once; returns the run's time alone.
  std::function<double()> run;
  std::vector<double> seconds{};
};

/// Runs each in turn, round after round, after a warm-up. One that has used up `box_seconds` sits
/// out the later rounds; if its warm-up alone does, that run counts.
void interleave(std::vector<Contender>& contenders, int rounds, double box_seconds);

/// The median of the contender with this name.
double result(const std::vector<Contender>& contenders, const std::string& name);

struct Settings {
  std::vector<Index> sizes{2048, 4096, 8192};
  int rounds = 7;
  double box_seconds = 2;
  bool with_host = true;
};

void compare_gemm(const Settings& settings);
void compare_solve(const Settings& settings);
void compare_resident(const Settings& settings);
void compare_async(const Settings& settings);
void compare_split(const Settings& settings);
void compare_batch(const Settings& settings);
void compare_layouts(const Settings& settings);
void compare_served(const Settings& settings);
void compare_kept(const Settings& settings);
void compare_link(const Settings& settings);
void compare_probe(const Settings& settings);
void follow_busy_device(const Settings& settings);

}  // namespace breakeven::bench
