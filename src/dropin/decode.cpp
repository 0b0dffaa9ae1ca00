#include "dropin/decode.hpp"

#include "routines/overlap.hpp"
#include "routines/stages.hpp"

namespace breakeven::dropin {
namespace {

/// The letters that a flag may be, and the number that CBLAS gives the first.
struct Choices {
  std::string_view letters;
  std::uint32_t first_number = 0;
};

constexpr Choices layouts{"RC", 101};
constexpr Choices transposes{"NTC", 111};
constexpr Choices triangles{"UL", 121};
constexpr Choices diagonals{"NU", 131};
constexpr Choices sides{"LR", cblas_left};

/// Level 2 has no flag for the conjugate of a matrix, so the rest of the equation is conjugated.
void transpose_level_2(Call& call) {
  const bool has_flag = spec_of(call).arguments.contains(specs::trans(Slot::a));
  if (call.trans_a == Transpose::adjoint || has(call, Trait::hermitian)) {
    call.b.conjugated = call.c.conjugated = true;
    call.alpha = std::conj(call.alpha);
    call.beta = std::conj(call.beta);
  }
  call.trans_a =
      has_flag && call.trans_a == Transpose::none ? Transpose::transpose : Transpose::none;
  if (sizes_of(call).size() == 2) {
    std::swap(call.m, call.n);
  }
}

/// A row-major matrix is its own transpose in column-major order, so the equation is transposed.
void transpose_equation(Call& call) {
  call.triangle = flipped(call.triangle);
  switch (pipeline_of(call)) {
    case Pipeline::product:
      std::swap(call.a, call.b);
      std::swap(call.trans_a, call.trans_b);
      std::swap(call.m, call.n);
      break;
    case Pipeline::rank_update:
      call.trans_a = call.trans_a == Transpose::none ? mirror(call.routine) : Transpose::none;
      call.alpha = has(call, Trait::hermitian) ? std::conj(call.alpha) : call.alpha;
      break;
    case Pipeline::direct:
      transpose_level_2(call);
      break;
    default:
      call.from = flipped(call.from);
      std::swap(call.m, call.n);
  }
}

class Decoder {
 public:
  explicit Decoder(const CallerArguments& arguments)
      : arguments_(arguments), call_(arguments.family.call()) {}

  std::optional<Call> decode() {
    const bool is_row_major =
        arguments_.layout != nullptr && flag(arguments_.layout, layouts) == 'R';
    std::size_t next = 0;
    for (const Argument argument : spec_of(call_).arguments) {
      if (argument.is_passed_in(call_.scalar)) {
        read(argument, arguments_.addresses[next++]);
      }
    }
    if (!is_valid_ || !spec_of(call_).objection(call_).empty()) {
      return std::nullopt;
    }
    place_vectors();
    if (is_row_major) {
      transpose_equation(call_);
    }
    if (has(call_, Trait::linpack) || pipeline_of(call_) == Pipeline::direct) {
      imply_pitches();
    }
    // BLAS forbids an overlap, but some libraries get some such calls right, and programs rely on
    // that.
    return is_valid_ && has_room() && !has_overlapping_output(call_) ? std::optional(call_)
                                                                     : std::nullopt;
  }

 private:
  /// Fortran looks at a flag's first letter, in either case.
  char flag(const void* address, const Choices& choices) {
    const std::size_t position =
        arguments_.interface == Interface::fortran
            ? choices.letters.find(static_cast<char>(*static_cast<const char*>(address) & ~0x20))
            : static_cast<std::uint32_t>(load_integer(address, false)) - choices.first_number;
    is_valid_ = is_valid_ && position < choices.letters.size();
    return choices.letters[is_valid_ ? position : 0];
  }

  Index integer_from(const void* address, Index least) {
    const Index value = load_integer(address, arguments_.wide);
    is_valid_ = is_valid_ && value >= least;
    return std::max(value, least);
  }

  void read_transpose(Argument argument, const void* address) {
    const bool complex = is_complex(call_.scalar);
    const auto op = static_cast<Transpose>(flag(
        address, argument.role == Role::transpose ? transposes : Choices{complex ? "NC" : "NT"}));
    (argument.slot == Slot::a ? call_.trans_a : call_.trans_b) =
        op == Transpose::adjoint && !complex ? Transpose::transpose : op;
  }

  void read_job(Slot side, char job) {
    left_job_ = side == Slot::second ? left_job_ : job;
    right_job_ = side == Slot::first ? right_job_ : job;
  }

  /// A bound that does not apply need not even be readable.
  void read_bound(Argument argument, const void* address) {
    Spectrum& spectrum = call_.eigen.spectrum;
    const bool is_first = argument.slot == Slot::first;
    if (argument.role == Role::value_bound && spectrum.kind == Spectrum::Kind::interval) {
      (is_first ? spectrum.above : spectrum.up_to) = arguments_.real_at(address);
    } else if (argument.role == Role::index_bound && spectrum.kind == Spectrum::Kind::indices) {
      (is_first ? spectrum.first : spectrum.end) = integer_from(address, 1) - (is_first ? 1 : 0);
    }
  }

  void read(Argument argument, void* address) {
    const Slot slot = argument.slot;
    switch (argument.role) {
      case Role::side:
        call_.from = static_cast<From>(flag(address, sides));
        break;
      case Role::uplo:
        call_.triangle = static_cast<Triangle>(flag(address, triangles));
        break;
      case Role::diag:
        call_.diagonal = static_cast<Diagonal>(flag(address, diagonals));
        break;
      case Role::transpose:
      case Role::adjoint:
        read_transpose(argument, address);
        break;
      case Role::eigen_job:
        read_job(slot, flag(address, {"NV"}));
        break;
      case Role::svd_job:
        read_job(slot, flag(address, {"NASO"}));
        break;
      case Role::balance:
        flag(address, {"NPSB"});
        break;
      case Role::sense:
        flag(address, {"N"});
        break;
      case Role::block:
        call_.block = integer_from(address, 1);
        break;
      case Role::range:
        call_.eigen.spectrum.kind = static_cast<Spectrum::Kind>(flag(address, {"AIV"}));
        break;
      case Role::size:
        call_.*size_member(slot) =
            integer_from(address, pipeline_of(call_) == Pipeline::decomposition ? 1 : 0);
        break;
      case Role::coefficient:
      case Role::real_coefficient: {
        const bool has_two_parts = argument.role == Role::coefficient && is_complex(call_.scalar);
        const std::complex<double> value(arguments_.real_at(address),
                                         has_two_parts ? arguments_.real_at(address, 1) : 0);
        (slot == Slot::alpha ? call_.alpha : call_.beta) = value;
        break;
      }
      case Role::operand:
        call_[slot].data = static_cast<std::byte*>(address);
        break;
      case Role::ld:
        call_[slot].ld = integer_from(address, 1);
        break;
      case Role::increment:
        call_[slot].step = load_integer(address, arguments_.wide);
        is_valid_ = is_valid_ && call_[slot].step != 0;
        break;
      case Role::pivots:
        call_.pivots = {address, arguments_.wide};
        break;
      case Role::cutoff:
        call_.fit.cutoff = arguments_.real_at(address);
        break;
      case Role::form:
        call_.eigen.form = load_integer(address, arguments_.wide);
        break;
      case Role::value_bound:
      case Role::index_bound:
        read_bound(argument, address);
        break;
      case Role::count:
      case Role::tolerance:
      case Role::supports:
      case Role::failures:
      case Role::balanced_bound:
      case Role::scales:
      case Role::norm:
      case Role::conditions:
      case Role::work:
      case Role::work_length:
      case Role::info:
        break;
    }
  }

  /// Says how many vectors are wanted, and where they go.
  void place_vectors() {
    if (left_job_ == 'O' && right_job_ == 'O') {
      // With one flag for both, the longer vectors go to a. Two flags must say which.
      is_valid_ = arguments_.has(specs::job(Slot::both));
      (call_.m < call_.n ? left_job_ : right_job_) = 'S';
    }
    const auto vectors = [](char job) {
      return job == 'N' ? Vectors::none : job == 'A' ? Vectors::full : Vectors::thin;
    };
    call_.vectors = {vectors(left_job_), vectors(right_job_)};
    call_.b = left_job_ == 'O' ? call_.a : call_.b;
    call_.c = right_job_ == 'O' || has(call_, Trait::vectors_replace_input) ? call_.a : call_.c;
    if (has(call_, Trait::selects_values) && !is_values_only(call_)) {
      const Spectrum& spectrum = call_.eigen.spectrum;
      call_.k = spectrum.kind == Spectrum::Kind::indices ? spectrum.end - spectrum.first : call_.n;
    }
  }

  /// A matrix that comes with no leading dimension has no padding, and a vector with a negative
  /// increment begins at its far end.
  void imply_pitches() {
    const Accesses access = accesses(call_);
    for (const Slot slot : operands) {
      Storage& storage = call_[slot];
      storage.ld = arguments_.has(specs::ld(slot)) ? storage.ld : access[slot].rows;
      if (storage.step < 0 && storage.data != nullptr && access[slot].rows > 0) {
        storage = storage.at(1 - access[slot].rows, 0, call_.scalar);
      }
    }
  }

  [[nodiscard]] bool has_room() const {
    const Accesses access = accesses(call_);
    return std::ranges::all_of(matrices, [&](Slot slot) {
      return !access[slot].used() ||
             (call_[slot].ld >= access[slot].rows &&
              (call_[slot].data != nullptr || access[slot].elements() == 0));
    });
  }

  const CallerArguments& arguments_;
  Call call_;
  bool is_valid_ = true;
  char left_job_ = 'S';
  char right_job_ = 'S';
};

}  // namespace

std::optional<Call> decode(const CallerArguments& arguments) { return Decoder(arguments).decode(); }

}  // namespace breakeven::dropin
