#include "host/fortran_call.hpp"

#include "host/fortran_words.hpp"
#include "host/matrix.hpp"
#include "routines/work_space.hpp"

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

char job_letter(const Call& call, Vectors vectors) {
  if (describe(call.routine).values_only() || vectors == Vectors::none) {
    return 'N';
  }
  return describe(call.routine).takes('J') ? 'V' : vectors == Vectors::full ? 'A' : 'S';
}

constexpr Index unit_increment = 1;

/// The arguments that BLAS has too.
const void* basic_argument(const Call& call, char argument) {
  // clang-format off
  switch (argument) {
    case 'S': return &call.from;
    case 'U': return &call.triangle;
    case 'T': return &call.trans_a;
    case 't': return &call.trans_b;
    case 'D': return &call.diagonal;
    case '1': return &unit_increment;
    case 'm': case 'n': case 'k': return &(call.*size_member(argument));
    case 'A': case 'B': case 'C': return (call.*operand_members[argument - 'A']).data;
    default: return &(call.*operand_members[argument - 'a']).ld;
  }
  // clang-format on
}

void call_blas(void* function, const Call& call) {
  const Description& routine = describe(call.routine);
  const Coefficient alpha(call.alpha, call.scalar);
  const Coefficient beta(call.beta, call.scalar);
  FortranWords words;
  for (const char argument : routine.arguments) {
    words.push(argument == 'x' || argument == 'X'   ? alpha.address()
               : argument == 'y' || argument == 'Y' ? beta.address()
                                                    : basic_argument(call, argument));
  }
  words.call(function, flag_count(routine));
}

/// A LAPACK call, and the arguments that a Call does not hold in LAPACK's form.
class LapackCall {
 public:
  LapackCall(void* function, const Call& call, bool wide)
      : function_(function), call_(call), wide_(wide) {}

  Index run() {
    if (describe(call_.routine).takes('W')) {
      provide_work_space();
    }
    const Index info = invoke();
    if (call_.count != nullptr) {
      *call_.count = integer(count_);
    }
    return info;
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

  void provide_work_space() {
    invoke();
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

  const void* address_of(char argument) {
    // clang-format off
    switch (argument) {
      case 'P': return call_.pivots.data;
      case 'H': return call_.tau;
      case 'V': return call_.values;
      case 'F': return &call_.form;
      case 'J': case 'K': case 'E': return &left_job_;
      case 'O': return &right_job_;
      case 'G': return &call_.spectrum.kind;
      case 'l': return above_.address();
      case 'u': return up_to_.address();
      case 'i': return &first_;
      case 'f': return &call_.spectrum.end;
      case 'o': return &no_tolerance_;
      case 'e': return cutoff_.address();
      case 'N': return &count_;
      case 'Q': return supports_.data();
      case 'W': return scalars_.data();
      case 'w': return &scalars_.length;
      case 'R': return reals_.data();
      case 'r': return &reals_.length;
      case 'Z': return integers_.data();
      case 'z': return &integers_.length;
      case 'I': return &info_;
      default: return basic_argument(call_, argument);
    }
    // clang-format on
  }

  Index invoke() {
    const Description& routine = describe(call_.routine);
    FortranWords words;
    for (const char argument : routine.arguments) {
      if (is_passed(argument, call_.scalar)) {
        words.push(address_of(argument));
      }
    }
    words.call(function_, flag_count(routine));
    return integer(info_);
  }

  void* function_;
  const Call& call_;
  bool wide_;
  char left_job_ = job_letter(call_, call_.left);
  char right_job_ = job_letter(call_, call_.right);
  Coefficient above_{call_.spectrum.above, call_.scalar};
  Coefficient up_to_{call_.spectrum.up_to, call_.scalar};
  Coefficient cutoff_{call_.cutoff, call_.scalar};
  Index first_ = call_.spectrum.first + 1;
  double no_tolerance_ = 0;
  std::vector<Index> supports_ =
      std::vector<Index>(describe(call_.routine).takes('Q') ? 2 * call_.n + 2 : 0);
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
  if (!describe(call.routine).is_lapack()) {
    call_blas(function, call);
    return 0;
  }
  const Index count = pivot_count(call);
  if (count == 0 || call.pivots.wide == wide) {
    return LapackCall(function, call, wide).run();
  }
  const bool writes_pivots = describe(call.routine).does(factors);
  std::vector<Index> pivots(static_cast<std::size_t>(count));
  Call converted = call;
  converted.pivots = {pivots.data(), wide};
  if (!writes_pivots) {
    copy_pivots(call.pivots, converted.pivots, count);
  }
  const Index info = LapackCall(function, converted, wide).run();
  if (writes_pivots) {
    copy_pivots(converted.pivots, call.pivots, count);
  }
  return info;
}

}  // namespace breakeven::host
