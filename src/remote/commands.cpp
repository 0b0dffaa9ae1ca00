#include "remote/commands.hpp"

#include "routines/routines.hpp"

#include <algorithm>
#include <bit>
#include <tuple>

namespace breakeven::remote {
namespace {

// The fields that cross. A kernel's operands are plain, and it has no results on the host.
auto fields(Storage& x) { return std::tie(x.data, x.ld); }
auto fields(Pivots& x) { return std::tie(x.data); }
auto fields(MemoryBudget& x) { return std::tie(x.bytes, x.share); }
auto fields(Spectrum& x) { return std::tie(x.kind, x.first, x.end, x.above, x.up_to); }
auto fields(Call& x) {
  return std::tie(x.routine, x.scalar, x.from, x.triangle, x.trans_a, x.trans_b, x.diagonal, x.m,
                  x.n, x.k, x.alpha, x.beta, x.a, x.b, x.c, x.tau, x.values, x.extra, x.pivots,
                  x.vectors.left, x.vectors.right, x.eigen.spectrum, x.eigen.form, x.fit.cutoff,
                  x.batch, x.block, x.host_factors_otherwise, x.distance.metric,
                  x.distance.is_condensed, x.inputs, x.method);
}
static_assert(sizeof(Call) == 584, "a new field of Call may have to cross too");

auto fields(device::Copy& x) {
  return std::tie(x.to, x.to_pitch, x.from, x.from_pitch, x.width, x.height);
}
auto fields(device::Workspace& x) { return std::tie(x.data, x.bytes, x.info); }
auto fields(device::SurveyedBlock& x) {
  return std::tie(x.matrix, x.rows, x.cols, x.scalar, x.part, x.first_number, x.height);
}
auto fields(OpenCard& x) { return std::tie(x.index, x.budget); }
auto fields(Allocate& x) { return std::tie(x.space, x.bytes); }
auto fields(Release& x) { return std::tie(x.data); }
auto fields(Assess& x) { return std::tie(x.call); }
auto fields(CopyRuns& x) { return std::tie(x.direction, x.copy); }
auto fields(Zero& x) { return std::tie(x.data, x.bytes); }
auto fields(Record& x) { return std::tie(x.is_timed); }
auto fields(Forget& x) { return std::tie(x.mark); }
auto fields(Elapsed& x) { return std::tie(x.start, x.end); }
auto fields(WaitFor& x) { return std::tie(x.queue, x.mark); }
auto fields(SizeWorkspace& x) { return std::tie(x.call); }
auto fields(Launch& x) { return std::tie(x.call, x.workspace); }
auto fields(CopyMatrix& x) { return std::tie(x.scalar, x.rows, x.cols, x.from, x.to, x.op); }
auto fields(AddMirror& x) { return std::tie(x.square, x.weight); }
auto fields(SwapRows& x) { return std::tie(x.scalar, x.matrix, x.cols, x.pivots, x.count); }
auto fields(SurveyBlock& x) { return std::tie(x.block); }
auto fields(Scan& x) { return std::tie(x.asks_if_finite, x.scalar, x.data, x.count); }

/// Calls `action` with each number, enumerator and address in `value`, in order.
template <class T, class Action>
void for_each_word(T& value, const Action& action) {
  if constexpr (std::is_scalar_v<T>) {
    action(value);
  } else if constexpr (std::is_same_v<T, std::complex<double>>) {
    action(reinterpret_cast<double*>(&value)[0]);
    action(reinterpret_cast<double*>(&value)[1]);
  } else {
    std::apply([&](auto&... field) { (for_each_word(field, action), ...); }, fields(value));
  }
}

template <class T>
constexpr bool is_among(T value, std::initializer_list<T> values) {
  return std::ranges::find(values, value) != values.end();
}

constexpr bool is_valid(Routine x) { return static_cast<std::size_t>(x) < routine_count; }
constexpr bool is_valid(Method x) { return x <= Method::any; }
constexpr bool is_valid(ScalarType x) { return std::ranges::count(scalar_types, x) > 0; }
constexpr bool is_valid(Vectors x) { return x <= Vectors::full; }
constexpr bool is_valid(Inputs x) { return x <= Inputs::expendable; }
constexpr bool is_valid(Metric x) { return x <= Metric::correlation; }
constexpr bool is_valid(Part x) { return x <= Part::upper; }
constexpr bool is_valid(Direction x) { return x <= Direction::within; }
constexpr bool is_valid(From x) { return is_among(x, {From::left, From::right}); }
constexpr bool is_valid(Triangle x) { return is_among(x, {Triangle::lower, Triangle::upper}); }
constexpr bool is_valid(Diagonal x) { return is_among(x, {Diagonal::stored, Diagonal::unit}); }
constexpr bool is_valid(MemorySpace x) {
  return is_among(x, {MemorySpace::pinned, MemorySpace::device});
}
constexpr bool is_valid(Transpose x) {
  return is_among(x, {Transpose::none, Transpose::transpose, Transpose::adjoint});
}
constexpr bool is_valid(Spectrum::Kind x) {
  return is_among(x, {Spectrum::Kind::all, Spectrum::Kind::indices, Spectrum::Kind::interval});
}

template <class T>
std::uint64_t word_of(T value) {
  if constexpr (sizeof(T) == sizeof(std::uint64_t)) {
    return std::bit_cast<std::uint64_t>(value);
  } else {
    return std::bit_cast<std::uint8_t>(value);
  }
}

template <class T>
T value_of(std::uint64_t word) {
  constexpr std::uint64_t largest_size = std::uint64_t{1} << 48;
  if constexpr (std::is_same_v<T, bool>) {
    if (word <= 1) {
      return word == 1;
    }
  } else if constexpr (std::is_enum_v<T>) {
    if (word <= INT8_MAX && is_valid(static_cast<T>(word))) {
      return static_cast<T>(word);
    }
  } else if (!std::is_same_v<T, Index> || word <= largest_size) {
    return std::bit_cast<T>(word);
  }
  throw Malformed("a field is out of range");
}

/// A routine's spec multiplies its sizes in pairs.
void check_products(const Call& call) {
  const auto longest = static_cast<double>(std::max({call.m, call.n, call.k}));
  const Index middle =
      std::max(std::min(call.m, call.n), std::min(std::max(call.m, call.n), call.k));
  const bool squares_any = pipeline_of(call) == Pipeline::batch || has(call, Trait::factors) ||
                           has(call, Trait::inverts) || has(call, Trait::spectral);
  if (longest * (squares_any ? longest : static_cast<double>(middle)) > 0x1p60) {
    throw Malformed("a call's sizes are out of range");
  }
}

template <std::size_t... Kinds>
Command blank_command(std::uint64_t kind, std::index_sequence<Kinds...> /*kinds*/) {
  static constexpr std::array makers{+[] { return Command(std::in_place_index<Kinds>); }...};
  if (kind >= makers.size()) {
    throw Malformed("there is no such command");
  }
  return makers[kind]();
}

}  // namespace

Words encode(Command command) {
  Words words{command.index()};
  std::size_t next = 1;
  std::visit(
      [&](auto& one) {
        for_each_word(one, [&](auto value) { words.at(next++) = word_of(value); });
      },
      command);
  return words;
}

Command decode(const Words& words) {
  Command command =
      blank_command(words[0], std::make_index_sequence<std::variant_size_v<Command>>());
  std::size_t next = 1;
  std::visit(
      [&](auto& one) {
        for_each_word(one, [&]<class T>(T& value) { value = value_of<T>(words.at(next++)); });
        if constexpr (requires { one.call; }) {
          check_products(one.call);
        }
      },
      command);
  return command;
}

bool is_answered(const Command& command) {
  return std::visit([]<class T>(const T&) { return std::is_base_of_v<Answered, T>; }, command);
}

}  // namespace breakeven::remote
