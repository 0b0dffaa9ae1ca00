#include "bench/peers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace breakeven::bench {
namespace {

using View = MatrixView<double>;
using Multiply = std::function<void(View a, View b, double beta, View c)>;

/// Operands, and the means to check a product in n² steps: c v must be a (b v) + beta c₀ v.
class Products {
 public:
  Products(Index n, bool pinned) : n_(n), probe_(n) {
    fill(col_major(probe_.data(), n, 1), [](Index i, Index) { return noise(9, i, 0); });
    for (std::size_t i = 0; i < 3 * sets_to_rotate(3 * n * n * sizeof(double)); ++i) {
      views_.push_back(pinned ? col_major(pinned_.emplace_back(pinned_matrix(n)).get(), n, n)
                                    .in(MemorySpace::pinned)
                              : pageable_.emplace_back(n, n).view());
      if (i < 3) {
        fill(views_[i],
             [&](Index row, Index col) { return noise(static_cast<Index>(i), row, col); });
      } else {
        copy(views_[i % 3], views_[i]);
      }
    }
    expected_ = times(views_[0], times(views_[1], probe_));
    spoiled_ = times(views_[2], probe_);
    copy(views_[2], original_c_.view());
  }

  double time(const Multiply& multiply, double beta = 0, bool fresh_output = false) {
    next_ = (next_ + 3) % views_.size();
    const Matrix fresh(n_, n_);
    const View c = fresh_output ? fresh.view() : views_[next_ + 2];
    const double seconds = seconds_of([&] { multiply(views_[next_], views_[next_ + 1], beta, c); });
    std::vector<double> actual = times(c, probe_);
    std::ranges::transform(actual, spoiled_, actual.begin(),
                           [&](double value, double old) { return value - beta * old; });
    if (!(distance(actual, expected_) < 1e-12 * norm(expected_))) {
      throw Error(fmt::format("a product at n = {} is wrong", n_));
    }
    if (!fresh_output) {
      copy(original_c_.view(), c);  // Or the next run could pass by writing nothing.
    }
    return seconds;
  }

  [[nodiscard]] View operand(std::size_t i) const { return views_[i]; }

 private:
  Index n_;
  std::vector<double> probe_;
  std::vector<double> expected_;
  std::vector<double> spoiled_;
  std::vector<Matrix> pageable_;
  std::vector<PinnedMemory> pinned_;
  std::vector<View> views_;
  Matrix original_c_{n_, n_};
  std::size_t next_ = 0;
};

Multiply on(CublasXt& xt) {
  return [&](View a, View b, double beta, View c) {
    xt.gemm(c.rows(), a.data(), b.data(), beta, c.data());
  };
}

/// A retry of the host is part of auto's cost, so its time counts.
Multiply on(Context& ctx) {
  return [&](View a, View b, double beta, View c) {
    const Decision decision = gemm(ctx, 1.0, a, b, beta, c);
    if (decision.reason != Reason::retry || decision.side != Side::cpu) {
      require_device(decision);
    }
  };
}

/// Smaller tiles than these only upload the operands more often.
CublasXt best_cublasxt(Index n, Products& products) {
  std::optional<CublasXt> best;
  double best_seconds = INFINITY;
  for (Index tile = std::max<Index>(n / 4, 256); tile <= std::max<Index>(n, 256); tile *= 2) {
    for (const bool pins : {true, false}) {
      CublasXt xt(static_cast<int>(tile), pins);
      double seconds = products.time(on(xt));
      for (int again = 0;
           again < (seconds < 0.1 ? 3 : 1) && (seconds < 0.1 || seconds < 1.3 * best_seconds);
           ++again) {
        seconds = std::min(seconds, products.time(on(xt)));
      }
      if (seconds < best_seconds) {
        best_seconds = seconds;
        best = std::move(xt);
      }
    }
  }
  return std::move(*best);
}

struct Rows {
  std::string peers;
  std::string limits;
};

void compare_at(Index n, const Settings& settings, Context& ctx, Context& small, Rows& rows) {
  Products pageable(n, false);
  Products pinned(n, true);
  PlainCopy plain(n);
  CublasXt xt = best_cublasxt(n, pageable);
  const Multiply by_copy = [&](View a, View b, double beta, View c) {
    plain.gemm(a.data(), b.data(), beta, c.data());
  };
  const Multiply by_host = [&](View a, View b, double beta, View c) {
    host_gemm(n, a.data(), b.data(), beta, c.data());
  };
  const PinnedMemory sink = pinned_matrix(n);
  std::vector<Contender> all{
      {"copy", [&] { return pageable.time(by_copy); }},
      {"xt", [&] { return pageable.time(on(xt)); }},
      {"ours", [&] { return pageable.time(on(ctx)); }},
      {"beta", [&] { return pageable.time(on(ctx), 1); }},
      {"fresh", [&] { return pageable.time(on(ctx), 0, true); }},
      {"budget", [&] { return pageable.time(on(small)); }},
      {"pinned", [&] { return pinned.time(on(ctx)); }},
      {"kernel", [&] { return seconds_of([&] { plain.gemm_kernel(); }); }},
      {"up", [&] { return seconds_of([&] { plain.upload(pinned.operand(0).data()); }); }},
      {"down", [&] { return seconds_of([&] { plain.download(sink.get()); }); }}};
  if (settings.with_host) {
    all.push_back({"host", [&] {
                     const double seconds = pageable.time(by_host);
                     let_blas_threads_sleep();
                     return seconds;
                   }});
  }
  interleave(all, settings.rounds, settings.box_seconds);

  const auto ms = [&](const char* name) { return 1e3 * result(all, name); };
  const double best_peer = std::fmin(ms("host"), std::min(ms("copy"), ms("xt")));
  const double floor = std::max({ms("kernel"), 2 * ms("up"), ms("down")});
  rows.peers +=
      fmt::format("| {} | {:.2f} | {:.2f} | {:.2f} ({}) | {:.2f} | {:.2f} |\n", n, ms("host"),
                  ms("copy"), ms("xt"), xt.settings(), ms("ours"), best_peer / ms("ours"));
  rows.limits += fmt::format(
      "| {} | {:.2f} | {:.2f} | {:.2f} | {:.2f} | {:.2f} | {:.2f} | {:.2f} |\n", n, floor,
      ms("kernel"), ms("ours"), ms("pinned"), ms("beta"), ms("fresh"), ms("budget"));
}

}  // namespace

void compare_gemm(const Settings& settings) {
  Options options = Options::from_environment();
  Context ctx(options);
  options.device_memory = {.bytes = std::size_t{2} << 30};
  Context small(options);
  ctx.start_device();
  small.start_device();
  Rows rows;
  for (const Index n : settings.sizes) {
    compare_at(n, settings, ctx, small, rows);
  }
  fmt::print(
      "gemm, ms\n\n| n | Host BLAS | Copy + cuBLAS | cuBLASXt (best tile) | breakeven | Lead over "
      "the best |\n"
      "|--:|--:|--:|--:|--:|--:|\n{}\n"
      "| n | Floor | Kernel alone | Pageable | Pinned | beta = 1 | Fresh output | 2 GiB budget |\n"
      "|--:|--:|--:|--:|--:|--:|--:|--:|\n{}\n",
      rows.peers, rows.limits);
}

}  // namespace breakeven::bench
