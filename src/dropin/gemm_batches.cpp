// MKL's ?gemm_batch and ?gemm_batch_strided, which its CBLAS functions of those names call too.
#include "dropin/decode.hpp"
#include "dropin/doors.hpp"
#include "dropin/takeover.hpp"
#include "policy/tiling.hpp"
#include "routines/overlap.hpp"

#include <cerrno>

namespace breakeven::dropin {
namespace {

/// ?gemm_batch has an array, with an element for each group, for each of gemm's arguments. But its
/// matrices are arrays of pointers, with one for each item. The counts of groups and items follow.
struct Grouped {
  static constexpr std::size_t arity = 15;
  static constexpr std::array<std::size_t, 3> matrix_at{6, 8, 11};
  static constexpr std::array<std::size_t, 3> ld_at{7, 9, 12};
  static constexpr std::size_t beta_at = 10;
  static constexpr std::size_t groups_at = 13;

  /// MKL shares several groups among its threads, so they are left to it.
  static bool is_uniform(std::span<const Word> words, bool wide) {
    return load_integer(words[groups_at], wide) == 1;
  }

  static void* matrix(std::span<const Word> words, bool /*wide*/, ScalarType /*scalar*/,
                      std::size_t operand, Index item) {
    return static_cast<void* const*>(words[matrix_at[operand]])[item];
  }

  /// The argument for an operand, in a call that begins at `item`.
  static Word from(std::span<const Word> words, bool /*wide*/, ScalarType /*scalar*/,
                   std::size_t operand, Index item) {
    return static_cast<Word>(static_cast<void**>(words[matrix_at[operand]]) + item);
  }
};

/// ?gemm_batch_strided has gemm's arguments, a stride after each leading dimension, and the count.
struct Strided {
  static constexpr std::size_t arity = 17;
  static constexpr std::array<std::size_t, 3> matrix_at{6, 9, 13};
  static constexpr std::array<std::size_t, 3> ld_at{7, 10, 14};
  static constexpr std::size_t beta_at = 12;

  static bool is_uniform(std::span<const Word> words, bool wide) {
    return std::ranges::all_of(
        ld_at, [&](std::size_t ld) { return load_integer(words[ld + 1], wide) >= 0; });
  }

  static void* matrix(std::span<const Word> words, bool wide, ScalarType scalar,
                      std::size_t operand, Index item) {
    const Index stride = load_integer(words[ld_at[operand] + 1], wide);
    return static_cast<std::byte*>(words[matrix_at[operand]]) +
           item * stride * element_bytes(scalar);
  }

  static constexpr auto from = matrix;
};

/// One call, of either form.
template <class Form>
class ProductBatch {
 public:
  using Words = std::array<Word, Form::arity>;

  ProductBatch(const Binding& binding, ScalarType scalar, const Words& words)
      : binding_(binding), scalar_(scalar), words_(words), wide_(binding.library->wide) {}

  /// False, with nothing done, if it must go to MKL as it is.
  [[nodiscard]] bool route() const {
    const Index count = Form::is_uniform(words_, wide_) ? load_integer(words_.back(), wide_) : 0;
    const std::optional<Call> first = count > 0 ? item(0) : std::nullopt;
    if (!first) {
      return false;
    }
    const Accesses access = accesses(*first);
    const bool has_large_items = std::ranges::any_of(matrices, [&](Slot slot) {
      return access[slot].elements() * static_cast<double>(element_bytes(scalar_)) > slot_bytes;
    });
    if (has_large_items || count == 1) {
      return route_each(count);
    }
    const std::optional<Call> whole = as_one_call(*first, count);
    return whole && offer(*whole, 0, count);
  }

 private:
  [[nodiscard]] std::byte* matrix(std::size_t operand, Index item) const {
    return static_cast<std::byte*>(Form::matrix(words_, wide_, scalar_, operand, item));
  }

  /// Empty if gemm would refuse it.
  [[nodiscard]] std::optional<Call> item(Index i) const {
    const Words& w = words_;
    const host::FortranWords addresses(w[0], w[1], w[2], w[3], w[4], w[5], matrix(0, i),
                                       w[Form::ld_at[0]], matrix(1, i), w[Form::ld_at[1]],
                                       w[Form::beta_at], matrix(2, i), w[Form::ld_at[2]]);
    return decode({Interface::fortran, {Routine::gemm, scalar_}, wide_, nullptr, addresses});
  }

  /// The elements from each of an operand's items to the next; negative unless they are evenly
  /// spaced, in rising order.
  [[nodiscard]] Index stride(std::size_t operand, Index count) const {
    const auto step = [&](Index i) {
      return reinterpret_cast<std::intptr_t>(matrix(operand, i)) -
             reinterpret_cast<std::intptr_t>(matrix(operand, i - 1));
    };
    const Index bytes = step(1);
    for (Index i = 2; i < count; ++i) {
      if (step(i) != bytes) {
        return -1;
      }
    }
    return bytes % element_bytes(scalar_) == 0 ? bytes / element_bytes(scalar_) : -1;
  }

  /// Empty unless the items lie as routines/batch.hpp says, or if the batch is too small to gain.
  [[nodiscard]] std::optional<Call> as_one_call(const Call& first, Index count) const {
    Call call = first;
    call.routine = Routine::gemm_batch;
    call.batch = count;
    if (is_trivial(call) || is_bypassed(*binding_.library, call)) {
      return std::nullopt;
    }
    const Accesses access = accesses(first);
    for (std::size_t operand = 0; operand < matrices.size(); ++operand) {
      const Slot slot = matrices[operand];
      call[slot].ld = stride(operand, count);
      const bool is_padded = first[slot].ld != access[slot].rows && access[slot].cols > 1;
      const bool is_shared = call[slot].ld == 0 && !access[slot].written;
      if (is_padded || (call[slot].ld < access[slot].elements() && !is_shared)) {
        return std::nullopt;
      }
    }
    return has_overlapping_output(call) ? std::nullopt : std::optional(call);
  }

  /// From the first item that is declined, MKL gets the rest in one call.
  [[nodiscard]] bool route_each(Index count) const {
    for (Index i = 0; i < count; ++i) {
      if (const std::optional<Call> call = item(i); !call || !offer(*call, i, 1)) {
        if (i > 0) {
          const Raised nested(depth);
          run_on_host(i, count - i);
        }
        return i > 0;
      }
    }
    return true;
  }

  /// False if the items were declined, and are still to be done.
  [[nodiscard]] bool offer(const Call& call, Index first, Index count) const {
    const auto own_call = [&] {
      run_on_host(first, count);
      return Index{0};
    };
    return BREAKEVEN_TAKEOVER_ENTRY()->offer(*binding_.library, {call, OwnCall::of(own_call)},
                                             false) != Answer::declined;
  }

  void run_on_host(Index first, Index count) const {
    Words words = words_;
    for (std::size_t operand = 0; operand < matrices.size(); ++operand) {
      words[Form::matrix_at[operand]] = Form::from(words_, wide_, scalar_, operand, first);
    }
    words.back() = &count;  // A 32-bit library reads its low half.
    std::apply(
        [&](auto... each) { forward(binding_.function, std::index_sequence<0, 1>{}, each...); },
        words);
  }

  const Binding& binding_;
  ScalarType scalar_;
  Words words_;
  bool wide_;
};

template <class Form, ScalarType S>
struct BatchEntrance {
  template <class... Words>
  [[gnu::noinline]] static void enter_by_door(Symbol& symbol, const void* caller, Words... words) {
    const Binding& binding = binding_for(symbol, caller);
    const int saved_errno = errno;
    const bool is_done = binding.library->understood && !is_nested(caller) &&
                         ProductBatch<Form>(binding, S, {words...}).route();
    errno = saved_errno;
    if (!is_done) {
      forward(binding.function, std::index_sequence<0, 1>{}, words...);
    }
  }
};

template <class Form, ScalarType S>
constexpr auto open_batch = Doors<BatchEntrance<Form, S>, Form::arity>::open;

constexpr std::array<NamedDoors, 8> all_batch_doors{{
    {"sgemm_batch", open_batch<Grouped, ScalarType::s>},
    {"dgemm_batch", open_batch<Grouped, ScalarType::d>},
    {"cgemm_batch", open_batch<Grouped, ScalarType::c>},
    {"zgemm_batch", open_batch<Grouped, ScalarType::z>},
    {"sgemm_batch_strided", open_batch<Strided, ScalarType::s>},
    {"dgemm_batch_strided", open_batch<Strided, ScalarType::d>},
    {"cgemm_batch_strided", open_batch<Strided, ScalarType::c>},
    {"zgemm_batch_strided", open_batch<Strided, ScalarType::z>},
}};

}  // namespace

constinit const std::span<const NamedDoors> batch_doors = all_batch_doors;

}  // namespace breakeven::dropin
