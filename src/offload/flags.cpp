#include "offload/flags.hpp"

#include "routines/batch.hpp"
#include "routines/stages.hpp"

#include <cfenv>

namespace breakeven::offload {
namespace {

Index result_height(const Call& call) {
  const Accesses access = accesses(call);
  return (access.b.written ? access.b : access.c).rows;
}

Region element_at(Index number, Index height) {
  const auto one = [](Index place) { return Range{place, place + 1}; };
  return {one(number % height), one(number / height)};
}

}  // namespace

void survey(Attempt& attempt, const Call& call, const Output& output) {
  const transfer::Block& block = output.block;
  if (call.raises_flags && block.rows > 0 && block.cols > 0) {
    const Index height = result_height(call);
    attempt.survey({block.device, block.rows, block.cols, block.scalar, block.part,
                    output.region.rows.begin + output.region.cols.begin * height, height});
  }
}

void require_finite_survey(const Attempt& attempt) {
  if (attempt.findings().has_non_finite != 0) {
    throw Unusual{Redo::non_finite_result};
  }
}

void raise_underflow(const Call& call, const Survey& found, const host::Executor& host) {
  if (found.has_subnormal != 0) {
    std::feraiseexcept(FE_UNDERFLOW);
    return;
  }
  if (found.zero < 0 || pipeline_of(call) == Pipeline::panels || accesses(call).b.written) {
    return;
  }
  Call whole = as_level_3(call);
  Region element = element_at(found.zero, result_height(call));
  if (is_batch(call.routine)) {
    whole = item_of(call, element.cols.begin);
    element = element_at(element.rows.begin, call.m);
  }
  for (Call part : calls_for(whole, element)) {
    std::complex<double> discarded;
    part.beta = 0;
    part.c = storage_of(&discarded, 1);
    host.run(part);
  }
}

}  // namespace breakeven::offload
