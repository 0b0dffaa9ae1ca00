// The same calls on operands that are stored in another way, and by another method.
#include "bench/harness.hpp"

#include <fmt/core.h>

#include <cmath>

namespace breakeven::bench {
namespace {

using View = MatrixView<double>;
using Vector = std::vector<double>;

/// A positive definite matrix, which reads the same in either order, and room for two results.
class Operands {
 public:
  explicit Operands(Index n) : n_(n), a_(n, n), left_(n, n), right_(n, n), values_(n), probe_(n) {
    // A random symmetric matrix has no eigenvalue below about -1.2 sqrt(n).
    const double shift = 2 * std::sqrt(static_cast<double>(n));
    fill(a_.view(), [&](Index i, Index j) {
      return noise(0, std::min(i, j), std::max(i, j)) + (i == j ? shift : 0);
    });
    fill(col_major(probe_.data(), n, 1), [](Index i, Index /*col*/) { return noise(1, i, 0); });
    image_ = times(a_.view(), probe_);
  }

  double time_eigh(Context& ctx, Order order) {
    const View v = in(order, left_);
    const double seconds = timed([&] { return eigh(ctx, in(order, a_), values_, v); });
    Vector coefficients = times(v.transposed(), probe_);
    std::ranges::transform(coefficients, values_, coefficients.begin(), std::multiplies{});
    return checked(seconds, times(v, coefficients), image_);
  }

  double time_qr(Context& ctx, Order order) {
    const View q = in(order, left_);
    const View r = in(order, right_);
    const double seconds = timed([&] { return qr(ctx, in(order, a_), q, r); });
    return checked(seconds, times(q, times(r, probe_)), image_);
  }

  double time_solve(Context& ctx, Order order) {
    Vector x(n_);
    const double seconds = timed([&] {
      return solve(ctx, in(order, a_), col_major(image_.data(), n_, 1), col_major(x.data(), n_, 1));
    });
    return checked(seconds, x, probe_);
  }

  /// a x = a, for all of its columns.
  double time_wide_solve(Context& ctx, Order order) {
    copy(a_.view(), right_.view());
    const View x = in(order, left_);
    const double seconds = timed([&] { return solve(ctx, in(order, a_), in(order, right_), x); });
    return checked(seconds, times(x, probe_), probe_);
  }

  double time_potrf(Context& ctx, Triangle triangle) {
    copy(a_.view(), left_.view());
    const double seconds = timed([&] { return potrf(ctx, left_.view(), {triangle}); });
    Vector x = image_;
    potrs(ctx, left_.view(), col_major(x.data(), n_, 1), {triangle});
    return checked(seconds, x, probe_);
  }

 private:
  static View in(Order order, const Matrix& matrix) {
    return order == Order::row_major ? matrix.view().transposed() : matrix.view();
  }

  static double timed(const std::function<Decision()>& call) {
    return seconds_of([&] { require_device(call()); });
  }

  [[nodiscard]] double checked(double seconds, const Vector& found, const Vector& expected) const {
    if (!(distance(found, expected) < 1e-10 * norm(expected))) {
      throw Error(fmt::format("a result at n = {} is wrong", n_));
    }
    return seconds;
  }

  Index n_;
  Matrix a_;
  Matrix left_;
  Matrix right_;
  Vector values_;
  Vector probe_;
  Vector image_;
};

Context on_device(const char* method) {
  Options options = Options::from_environment();
  options.method = method;
  options.mode = Mode::gpu;
  return Context(options);
}

}  // namespace

void compare_layouts(const Settings& settings) {
  Context ctx = on_device("lower");
  Context vendors = on_device("upper");
  const auto row = [&](std::string_view call, Index n, std::vector<Contender> contenders) {
    interleave(contenders, settings.rounds, settings.box_seconds);
    fmt::print("| {} | {} |", call, n);
    for (const Contender& contender : contenders) {
      fmt::print(" {:.1f} |", 1e3 * result(contenders, contender.name));
    }
    fmt::print(" {:.2f} |\n", result(contenders, "other") / result(contenders, "usual"));
  };
  fmt::print("| ms | n | Column-major | Row-major | Ratio |\n|---|--:|--:|--:|--:|\n");
  for (const Index n : settings.sizes) {
    Operands operands(n);
    for (const auto& entry :
         {std::pair{"`eigh`", &Operands::time_eigh}, std::pair{"`qr`", &Operands::time_qr},
          std::pair{"`solve`, one column", &Operands::time_solve},
          std::pair{"`solve`, n columns", &Operands::time_wide_solve}}) {
      row(entry.first, n,
          {{"usual", [&] { return (operands.*entry.second)(ctx, Order::col_major); }},
           {"other", [&] { return (operands.*entry.second)(ctx, Order::row_major); }}});
    }
  }
  fmt::print(
      "\n| ms | n | Lower triangle | Upper, by `lower` | Upper, by `upper` | Ratio of those two |\n"
      "|---|--:|--:|--:|--:|--:|\n");
  for (const Index n : settings.sizes) {
    Operands operands(n);
    row("`potrf`", n,
        {{"lower triangle", [&] { return operands.time_potrf(ctx, Triangle::lower); }},
         {"usual", [&] { return operands.time_potrf(ctx, Triangle::upper); }},
         {"other", [&] { return operands.time_potrf(vendors, Triangle::upper); }}});
  }
}

}  // namespace breakeven::bench
