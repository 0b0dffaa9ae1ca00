// Factors a narrow panel in the registers of one cluster of blocks.
//
// A thread holds whole rows, which stay with it until the end: an interchange only renumbers them.
// For each column, every block sends its best row to all the others, so one exchange gives each the
// pivot and its row. The hardware starts a cluster's blocks together or not at all, so none can
// wait for one that other work is keeping off the card.
#include "cuda/launch.hpp"
#include "cuda/lu_kernels.hpp"
#include "cuda/numbers.cuh"

#include <algorithm>

namespace breakeven::cuda {
namespace {

constexpr int most_blocks = 16;
constexpr int most_threads = 512;
/// Half of the registers that each of so many threads can have.
constexpr int held_bytes = 256;
constexpr int most_rows_each = 4;

template <class T>
constexpr int fewest_rows_each = sizeof(T) == 4 ? 2 : 1;

template <class T, int Rows>
constexpr int width_of = held_bytes / sizeof(T) / Rows;

template <class T>
struct Panel {
  T* data;  ///< Its first diagonal element.
  std::int64_t ld;
  int rows;
  Steps steps;
  std::int32_t* info;
};

#if __CUDA_ARCH__ >= 900

/// A row's claim to be the pivot. As integers, the bits of magnitudes order as those do.
struct alignas(16) Bid {
  unsigned high;  ///< One more than the magnitude's, so that 0 is no bid at all.
  unsigned low;
  unsigned position;

  __device__ static Bid of(float size, unsigned position) {
    return {__float_as_uint(size) + 1, 0, position};
  }
  __device__ static Bid of(double size, unsigned position) {
    return {static_cast<unsigned>(__double2hiint(size)) + 1,
            static_cast<unsigned>(__double2loint(size)), position};
  }

  /// As in LAPACK, the first of equals wins.
  __device__ bool beats(const Bid& other) const {
    return high != other.high ? high > other.high
           : low != other.low ? low > other.low
                              : position < other.position;
  }
};

template <class T, int Width>
struct Offer {
  Bid bid;
  T row[Width];
};

/// The lane with a warp's best bid.
__device__ int best_lane(const Bid& bid) {
  bool leads = bid.high == __reduce_max_sync(all_lanes, bid.high);
  unsigned leaders = __ballot_sync(all_lanes, leads);
  if ((leaders & (leaders - 1)) != 0) {
    leads &= bid.low == __reduce_max_sync(all_lanes, leads ? bid.low : 0);
    leads &= bid.position == __reduce_min_sync(all_lanes, leads ? bid.position : ~0U);
    leaders = __ballot_sync(all_lanes, leads);
  }
  return __ffs(static_cast<int>(leaders)) - 1;
}

template <class Offer>
__device__ const Offer& best_of(const Offer* offers, unsigned count) {
  const unsigned lane = threadIdx.x % warp_size;
  return offers[best_lane(lane < count ? offers[lane].bid : Bid{0, 0, ~0U})];
}

__device__ unsigned shared_address(const void* data) {
  return static_cast<unsigned>(__cvta_generic_to_shared(data));
}

/// Counts the bytes that the cluster's blocks send to this one.
struct Arrivals {
  std::uint64_t barrier;

  __device__ void prepare() {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(shared_address(this)) : "memory");
  }

  __device__ void expect(unsigned bytes) {
    asm volatile(
        "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(shared_address(this)),
        "r"(bytes)
        : "memory");
  }

  /// To the same place in another block, whose own Arrivals counts it.
  __device__ void send(uint4 words, const void* place, unsigned block) {
    asm volatile(
        "{ .reg .b32 place, barrier;\n"
        "mapa.shared::cluster.u32 place, %0, %2;\n"
        "mapa.shared::cluster.u32 barrier, %1, %2;\n"
        "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v4.b32"
        " [place], {%3, %4, %5, %6}, [barrier]; }" ::"r"(shared_address(place)),
        "r"(shared_address(this)), "r"(block), "r"(words.x), "r"(words.y), "r"(words.z),
        "r"(words.w)
        : "memory");
  }

  __device__ void await(unsigned round) {
    unsigned is_complete = 0;
    while (is_complete == 0) {
      asm volatile(
          "{ .reg .pred done;\n"
          "mbarrier.try_wait.parity.acquire.cluster.shared::cta.b64 done, [%1], %2;\n"
          "selp.u32 %0, 1, 0, done; }"
          : "=r"(is_complete)
          : "r"(shared_address(this)), "r"(round % 2)
          : "memory");
    }
  }
};

/// One column's shared memory. Columns take two in turn: no block can be two ahead of another,
/// since it needs that one's offer for the column between.
template <class T, int Width>
struct Auction {
  Offer<T, Width> of_warps[most_threads / warp_size];
  Offer<T, Width> of_blocks[most_blocks];
  Arrivals arrivals;

  /// The best of all warps' offers, with the first `Live` elements of its row.
  template <int Live>
  __device__ const Offer<T, Width>& settle(unsigned round) {
    constexpr unsigned pieces = 1 + (Live * sizeof(T) + sizeof(uint4) - 1) / sizeof(uint4);
    const unsigned warps = blockDim.x / warp_size;
    __syncthreads();
    if (gridDim.x == 1) {
      return best_of(of_warps, warps);
    }
    if (threadIdx.x == blockDim.x - 1) {
      arrivals.expect(gridDim.x * pieces * sizeof(uint4));
    }
    if (threadIdx.x / warp_size < gridDim.x) {
      const auto* from = reinterpret_cast<const uint4*>(&best_of(of_warps, warps));
      const auto* to = reinterpret_cast<const uint4*>(&of_blocks[blockIdx.x]);
      if (const unsigned piece = threadIdx.x % warp_size; piece < pieces) {
        const uint4 words = from[piece];
#pragma unroll 1
        for (unsigned block = threadIdx.x / warp_size; block < gridDim.x; block += warps) {
          arrivals.send(words, to + piece, block);
        }
      }
    }
    arrivals.await(round);
    return best_of(of_blocks, gridDim.x);
  }
};

/// One thread's part of a panel.
template <class T, int Rows>
class HeldRows {
 public:
  static constexpr int width = width_of<T, Rows>;
  using Shared = Auction<T, width>;

  __device__ explicit HeldRows(const Panel<T>& panel) : panel_(panel) {
#pragma unroll
    for (int r = 0; r < Rows; ++r) {
      position_[r] = home(r) < panel_.rows ? home(r) : absent;
      load(r, position_[r] != absent);
    }
  }

  /// Each step shifts the rows by a column, so that a loop can keep them in registers. The loop is
  /// compiled for a few widths, to spare most of the work on columns that are gone.
  template <int Live>
  __device__ void eliminate(Shared* auctions) {
    constexpr int stride = width > 16 ? 8 : width > 4 ? 4 : width;
    const int end = min(width - Live + stride, panel_.steps.count);
#pragma unroll 1
    for (int col = width - Live; col < end; ++col) {
      Shared& auction = auctions[col % 2];
      offer<Live>(col, auction.of_warps[threadIdx.x / warp_size]);
      take_step<Live>(col, auction.template settle<Live>(col / 2));
    }
    if constexpr (Live > stride) {
      eliminate<Live - stride>(auctions);
    }
  }

  /// The results are in each row's old place, so those that moved must be read before any is
  /// written.
  __device__ void move_into_place() {
    bool has_moved[Rows];
#pragma unroll
    for (int r = 0; r < Rows; ++r) {
      has_moved[r] = position_[r] != absent && position_[r] != home(r);
      load(r, has_moved[r]);
    }
    __cluster_barrier_arrive();
    __cluster_barrier_wait();
#pragma unroll
    for (int r = 0; r < Rows; ++r) {
#pragma unroll
      for (int col = 0; col < width; ++col) {
        if (has_moved[r] && col < panel_.steps.count) {
          panel_.data[position_[r] + col * panel_.ld] = rows_[r][col];
        }
      }
    }
    if (blockIdx.x == 0 && threadIdx.x == 0 && first_zero_ != 0 && *panel_.info == 0) {
      *panel_.info = panel_.steps.first + first_zero_;
    }
  }

 private:
  static constexpr int absent = -1;

  __device__ static int home(int r) {
    return static_cast<int>((blockIdx.x * Rows + r) * blockDim.x + threadIdx.x);
  }

  __device__ void load(int r, bool is_wanted) {
#pragma unroll
    for (int col = 0; col < width; ++col) {
      rows_[r][col] =
          is_wanted && col < panel_.steps.count ? panel_.data[home(r) + col * panel_.ld] : T{};
    }
  }

  template <int Live>
  __device__ void offer(int col, Offer<T, width>& of_warp) const {
    Bid best{0, 0, ~0U};
#pragma unroll
    for (int r = 0; r < Rows; ++r) {
      const Bid bid = Bid::of(magnitude(rows_[r][0]), position_[r]);
      best = position_[r] >= col && (r == 0 || bid.beats(best)) ? bid : best;
    }
    if (best_lane(best) == threadIdx.x % warp_size) {
      of_warp.bid = best;
#pragma unroll
      for (int r = 0; r < Rows; ++r) {
        if (Rows == 1 || position_[r] == best.position) {
#pragma unroll
          for (int k = 0; k < Live; ++k) {
            of_warp.row[k] = rows_[r][k];
          }
        }
      }
    }
  }

  template <int Live>
  __device__ void take_step(int col, const Offer<T, width>& pivot) {
    const int chosen = static_cast<int>(pivot.bid.position);
    const bool is_zero = pivot.bid.high == 1 && pivot.bid.low == 0;
    const T scale = is_zero ? T{} : reciprocal(pivot.row[0]);
    first_zero_ = is_zero && first_zero_ == 0 ? col + 1 : first_zero_;
    if (blockIdx.x == 0 && threadIdx.x == 0) {
      panel_.steps.pivots[panel_.steps.first + col] = panel_.steps.first + chosen + 1;
    }
    T multipliers[Rows];
#pragma unroll
    for (int r = 0; r < Rows; ++r) {
      position_[r] = position_[r] == chosen ? col : position_[r] == col ? chosen : position_[r];
      const bool is_below = position_[r] > col;
      multipliers[r] = is_below ? product(rows_[r][0], scale) : T{};
      if (position_[r] != absent) {
        panel_.data[home(r) + col * panel_.ld] = is_below ? multipliers[r] : rows_[r][0];
      }
    }
#pragma unroll
    for (int k = 1; k < Live; ++k) {
      const T above = pivot.row[k];
#pragma unroll
      for (int r = 0; r < Rows; ++r) {
        rows_[r][k - 1] = less_product(rows_[r][k], multipliers[r], above);
      }
    }
  }

  const Panel<T>& panel_;
  T rows_[Rows][width];
  /// Where the interchanges so far have taken each.
  int position_[Rows];
  int first_zero_ = 0;
};

template <class T, int Rows>
__device__ void factor_held(const Panel<T>& panel) {
  using Held = HeldRows<T, Rows>;
  __shared__ typename Held::Shared auctions[2];
  if (threadIdx.x < 2) {
    auctions[threadIdx.x].arrivals.prepare();
  }
  __cluster_barrier_arrive();
  Held rows(panel);
  __cluster_barrier_wait();
  rows.template eliminate<Held::width>(auctions);
  rows.move_into_place();
}

#else

template <class T, int Rows>
__device__ void factor_held(const Panel<T>& /*panel*/) {
  __trap();
}

#endif

// CUDA 12 also compiles for cards that do not know the annotation.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#define BREAKEVEN_GRID_CONSTANT
#else
#define BREAKEVEN_GRID_CONSTANT __grid_constant__
#endif

template <class T, int Rows>
__global__ void __launch_bounds__(most_threads, 1)
    factor_panel(const BREAKEVEN_GRID_CONSTANT Panel<T> panel) {
  factor_held<T, Rows>(panel);
}

/// How many rows each thread must hold; more than `most_rows_each` if they do not fit.
template <class T>
int rows_each(int rows, int cluster) {
  int each = fewest_rows_each<T>;
  while (each <= most_rows_each && rows > each * most_threads * cluster) {
    each *= 2;
  }
  return each;
}

template <class T>
auto kernel_for(int rows_each) {
  return rows_each == fewest_rows_each<T> ? factor_panel<T, fewest_rows_each<T>>
         : rows_each == 2                 ? factor_panel<T, 2>
                                          : factor_panel<T, most_rows_each>;
}

/// A grid that is one cluster.
class OneCluster {
 public:
  OneCluster(unsigned blocks, unsigned threads, cudaStream_t stream)
      : config_{blocks, threads, 0, stream, &size_, 1} {
    size_.id = cudaLaunchAttributeClusterDimension;
    size_.val.clusterDim = {blocks, 1, 1};
  }
  OneCluster(const OneCluster&) = delete;
  OneCluster& operator=(const OneCluster&) = delete;

  [[nodiscard]] const cudaLaunchConfig_t* config() const { return &config_; }

 private:
  cudaLaunchAttribute size_{};
  cudaLaunchConfig_t config_;
};

template <class Kernel>
cudaError_t allow_large_clusters(Kernel kernel) {
  return cudaFuncSetAttribute(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1);
}

}  // namespace

// All the kernels fill a multiprocessor, so one answers for them all.
int largest_cluster() {
  const auto kernel = kernel_for<double>(1);
  if (!is_built_for_hopper(kernel)) {
    return 0;
  }
  allow_large_clusters(kernel);
  int blocks = most_blocks;
  for (int count = 0; blocks > 0; blocks /= 2) {
    const OneCluster grid(blocks, most_threads, nullptr);
    if (cudaOccupancyMaxActiveClusters(&count, kernel, grid.config()) == cudaSuccess && count > 0) {
      break;
    }
  }
  return blocks;
}

int panel_width(Number number, int rows, int cluster) {
  return with_number(number, [&](auto value) {
    using T = decltype(value);
    const int each = rows_each<T>(rows, cluster);
    return each > most_rows_each ? 0 : width_of<T, 1> / each;
  });
}

cudaError_t launch_panel(cudaStream_t stream, int cluster, const Columns& panel, int rows,
                         const Steps& steps, std::int32_t* info) {
  return with_number(panel.number, [&](auto value) {
    using T = decltype(value);
    const int height = rows - steps.first;
    const int each = rows_each<T>(height, cluster);
    const int warps = (height + each * warp_size - 1) / (each * warp_size);
    // A step is quickest with few warps in a block, but quicker still with no exchange.
    constexpr int best_warps = 4;
    const int blocks =
        warps <= 2 * best_warps ? 1 : std::min(cluster, (warps + best_warps - 1) / best_warps);
    const OneCluster grid(blocks, (warps + blocks - 1) / blocks * warp_size, stream);
    const auto kernel = kernel_for<T>(each);
    constexpr int portable_blocks = 8;
    if (blocks > portable_blocks) {
      allow_large_clusters(kernel);
    }
    return cudaLaunchKernelEx(
        grid.config(), kernel,
        Panel<T>{static_cast<T*>(panel.data) + steps.first, panel.ld, height, steps, info});
  });
}

}  // namespace breakeven::cuda
