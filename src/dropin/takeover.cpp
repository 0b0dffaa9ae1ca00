#include "dropin/takeover.hpp"

#include "dropin/entry.hpp"
#include "system/uncancellable.hpp"

namespace breakeven::dropin {
namespace {

Answer make_offer(Library& library, const Offer& offer) {
  const Family family = family_of(offer.call);
  if (is_bypassed(library, family, flops(offer.call)) || is_nested(nullptr) ||
      is_trivial(offer.call)) {
    return Answer::declined;
  }
  const system::Uncancellable uncancellable;
  const Bridge* bridge = core();
  if (bridge == nullptr) {
    return Answer::declined;
  }
  const Raised nested(depth);
  const auto original = [&] {
    const Raised busy(library.busy);
    return offer.original();
  };
  const Settings settings = current_settings;
  double bypass_flops = -1;
  const Answer answer = bridge->offer(
      settings, library.id, {offer.call, OwnCall::of(original), offer.prepare}, bypass_flops);
  library.bypass_flops(settings, family).store(bypass_flops, std::memory_order_relaxed);
  return answer;
}

void run_unrouted(OwnCall function) {
  const Raised nested(depth);
  function();
}

int threads() {
  const Bridge* bridge = core();
  return bridge == nullptr ? 1 : bridge->threads();
}

constexpr Takeover takeover{.library_behind = library_behind,
                            .offer = make_offer,
                            .unrouted = run_unrouted,
                            .threads = threads,
                            .settings = &current_settings};

}  // namespace
}  // namespace breakeven::dropin

const breakeven::dropin::Takeover* BREAKEVEN_TAKEOVER_ENTRY() {
  return &breakeven::dropin::takeover;
}
