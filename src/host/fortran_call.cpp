#include "host/fortran_call.hpp"

#include "host/fortran_words.hpp"
#include "host/matrix.hpp"
#include "routines/routines.hpp"

#include <bit>
#include <cmath>
#include <limits>
#include <vector>

namespace breakeven::host {
namespace {

// A 32-bit library reads the low half of each Index.
static_assert(std::endian::native == std::endian::little);

/// A scalar in the call's own type. A real routine reads the real part alone.
class Coefficient {
 public:
  Coefficient(std::complex<double> value, ScalarType scalar)
      : is_single_(is_single(scalar)), wide_(value) {
    if (is_single_) {
      single_ = narrow<std::complex<float>>(value);
    }
  }

  [[nodiscard]] const void* address() const {
    return is_single_ ? static_cast<const void*>(&single_) : &wide_;
  }

 private:
  bool is_single_;
  std::complex<double> wide_;
  std::complex<float> single_;
};

char svd_job(Vectors vectors) {
  return vectors == Vectors::none ? 'N' : vectors == Vectors::full ? 'A' : 'S';
}

constexpr Index unit_increment = 1;

/// The arguments that BLAS has too.
class BasicArguments {
 public:
  explicit BasicArguments(const Call& call)
      : call_(call), alpha_(call.alpha, call.scalar), beta_(call.beta, call.scalar) {}

  [[nodiscard]] const void* address_of(Argument argument) const {
    const Slot slot = argument.slot;
    // clang-format off
    switch (argument.role) {
      case Role::side: return &call_.from;
      case Role::uplo: return &call_.triangle;
      case Role::diag: return &call_.diagonal;
      case Role::transpose:
      case Role::adjoint: return slot == Slot::a ? &call_.trans_a : &call_.trans_b;
      case Role::size: return &(call_.*size_member(slot));
      case Role::coefficient:
      case Role::real_coefficient: return (slot == Slot::alpha ? alpha_ : beta_).address();
      case Role::operand: return call_[slot].data;
      case Role::ld: return &call_[slot].ld;
      default: return &unit_increment;
    }
    // clang-format on
  }

 private:
  const Call& call_;
  Coefficient alpha_;
  Coefficient beta_;
};

template <class Source>
void call_with(void* function, const Call& call, Source& source) {
  const ArgumentList& arguments = spec_of(call).arguments;
  FortranWords words;
  for (const Argument argument : arguments) {
    if (argument.is_passed_in(call.scalar)) {
      words.push(source.address_of(argument));
    }
  }
  words.call(function, flag_count(arguments));
}

/// A LAPACK call, and the arguments that a Call does not hold in LAPACK's form.
class LapackCall {
 public:
  LapackCall(void* function, const Call& call, bool wide)
      : function_(function), call_(call), wide_(wide) {}

  Index run() {
    if (spec_of(call_).arguments.contains(specs::work(Slot::scalars))) {
      provide_work_space();
    }
    const Index info = invoke();
    if (call_.count != nullptr) {
      *call_.count = integer(count_);
    }
    return info;
  }

  const void* address_of(Argument argument) {
    const bool is_second = argument.slot == Slot::second;
    Work& work = argument.slot == Slot::scalars ? scalars_
                 : argument.slot == Slot::reals ? reals_
                                                : integers_;
    // clang-format off
    switch (argument.role) {
      case Role::eigen_job: return wants_vectors(argument.slot) ? "V" : "N";
      case Role::balance: return "B";
      case Role::sense: return "N";
      case Role::block: return &block_;
      case Role::svd_job: return is_second ? &right_job_ : &left_job_;
      case Role::range: return &call_.eigen.spectrum.kind;
      case Role::pivots: return call_.pivots.data;
      case Role::count: return &count_;
      case Role::cutoff: return cutoff_.address();
      case Role::form: return &call_.eigen.form;
      case Role::value_bound: return (is_second ? up_to_ : above_).address();
      case Role::index_bound: return is_second ? &call_.eigen.spectrum.end : &first_;
      case Role::tolerance: return &no_tolerance_;
      case Role::supports:
      case Role::failures:
      case Role::scales:
      case Role::conditions: return unwanted_list();
      case Role::balanced_bound: return &balanced_bounds_.at(is_second ? 1 : 0);
      case Role::norm: return &norm_;
      case Role::work: return work.data();
      case Role::work_length: return &work.length;
      case Role::info: return &info_;
      default: return basic_.address_of(argument);
    }
    // clang-format on
  }

 private:
  /// One of `work`, `rwork` and `iwork`. A length of -1 asks the library what it would like.
  struct Work {
    Index length = -1;
    std::complex<double> answer{};
    Matrix memory{};

    void* data() { return length < 0 ? static_cast<void*>(&answer) : memory.storage().data; }
  };

  [[nodiscard]] Index integer(Index stored) const {
    return wide_ ? stored : static_cast<std::int32_t>(stored);
  }

  [[nodiscard]] bool wants_vectors(Slot side) const {
    return side == Slot::both
               ? !is_values_only(call_)
               : (side == Slot::first ? call_.vectors.left : call_.vectors.right) != Vectors::none;
  }

  /// No call writes more than one of them.
  void* unwanted_list() {
    unwanted_.resize(static_cast<std::size_t>(2 * call_.n + 2));
    return unwanted_.data();
  }

  void provide_work_space() {
    if (spec_of(call_).arguments.contains(specs::length(Slot::scalars))) {
      invoke();
    }
    const auto real_answer = [&](Work& work) {
      // In single precision a large answer may have been rounded down.
      return is_single(call_.scalar) ? *static_cast<float*>(work.data()) * (1 + 0x1p-22)
                                     : work.answer.real();
    };
    const auto provide = [&](Work& work, double least, double liked, ScalarType scalar) {
      const double most = wide_ ? 0x1p56 : std::numeric_limits<std::int32_t>::max();
      work.length = static_cast<Index>(std::max(least, std::min(liked, most)));
      work.memory = Matrix(work.length, 1, scalar);
    };
    const WorkSpace least = least_work_space(call_);
    const Index liked_integers = Pivots{integers_.data(), wide_}.get(0);
    provide(scalars_, least.scalars, real_answer(scalars_), call_.scalar);
    if (is_complex(call_.scalar)) {
      provide(reals_, least.reals, real_answer(reals_), real_type(call_.scalar));
    }
    provide(integers_, least.integers, static_cast<double>(liked_integers), ScalarType::d);
  }

  Index invoke() {
    call_with(function_, call_, *this);
    return integer(info_);
  }

  void* function_;
  const Call& call_;
  bool wide_;
  BasicArguments basic_{call_};
  char left_job_ = svd_job(call_.vectors.left);
  char right_job_ = svd_job(call_.vectors.right);
  Coefficient above_{call_.eigen.spectrum.above, call_.scalar};
  Coefficient up_to_{call_.eigen.spectrum.up_to, call_.scalar};
  Coefficient cutoff_{call_.fit.cutoff, call_.scalar};
  Index first_ = call_.eigen.spectrum.first + 1;
  double no_tolerance_ = 0;
  Index block_ = specs::block_of(call_);
  std::vector<Index> unwanted_;
  std::array<Index, 2> balanced_bounds_{};
  double norm_ = 0;
  Work scalars_;
  Work reals_;
  Work integers_;
  Index count_ = 0;
  Index info_ = 0;
};

void copy_pivots(Pivots from, Pivots to, Index count) {
  for (Index i = 0; i < count; ++i) {
    to.set(i, from.get(i));
  }
}

}  // namespace

Index call_fortran(void* function, const Call& call, bool wide) {
  if (!spec_of(call).is_lapack()) {
    const BasicArguments arguments(call);
    call_with(function, call, arguments);
    return 0;
  }
  const Index count = pivot_count(call);
  if (count == 0 || call.pivots.wide == wide) {
    return LapackCall(function, call, wide).run();
  }
  std::vector<Index> pivots(static_cast<std::size_t>(count));
  Call converted = call;
  converted.pivots = {pivots.data(), wide};
  if (!has(call, Trait::factors)) {
    copy_pivots(call.pivots, converted.pivots, count);
  }
  const Index info = LapackCall(function, converted, wide).run();
  if (writes_pivots(spec_of(call))) {
    copy_pivots(converted.pivots, call.pivots, count);
  }
  return info;
}

}  // namespace breakeven::host
