#include "dropin/takeover.hpp"

#include "dropin/entry.hpp"
#include "dropin/objects.hpp"
#include "dropin/rebinding.hpp"
#include "system/uncancellable.hpp"

namespace breakeven::dropin {
namespace {

Answer make_offer(Library& library, const Offer& offer, bool is_forced) {
  if ((!is_forced && is_bypassed(library, offer.call)) || is_nested(nullptr) ||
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
  Settings settings = current_settings;
  settings.choice = is_forced ? Settings::Choice::gpu : settings.choice;
  double bypass_flops = -1;
  const Answer answer =
      bridge->offer(settings, library.id,
                    {offer.call, OwnCall::of(original), offer.prepare, offer.finish}, bypass_flops);
  library.bypass_flops(settings, family_of(offer.call))
      .store(bypass_flops, std::memory_order_relaxed);
  return answer;
}

Forecast foresee(Library& library, const Call& call) {
  const system::Uncancellable uncancellable;
  const Bridge* bridge = core();
  if (bridge == nullptr || is_nested(nullptr)) {
    return {};
  }
  const Raised nested(depth);
  return bridge->foresee(current_settings, library.id, call);
}

int page(std::span<char> buffer) {
  const system::Uncancellable uncancellable;
  const Bridge* bridge = core();
  Problem problem{};
  return bridge == nullptr ? -1
                           : bridge->report(current_settings, find_blas_libraries,
                                            ReportFormat::page, buffer, problem);
}

void run_unrouted(OwnCall function) {
  const Raised nested(depth);
  function();
}

bool is_canonical(const Call& call) {
  const Bridge* bridge = core();
  return bridge != nullptr && !is_nested(nullptr) && bridge->is_canonical(current_settings, call);
}

void launch() {
  if (const Bridge* bridge = core_for_now()) {
    bridge->launch();
  }
}

void start_device() {
  const system::Uncancellable uncancellable;
  if (const Bridge* bridge = core()) {
    bridge->start_device(current_settings);
  }
}

int threads() {
  const Bridge* bridge = core();
  return bridge == nullptr ? 1 : bridge->threads();
}

constexpr Takeover takeover{.rebind = rebind_loaded_libraries,
                            .library_behind = library_behind,
                            .offer = make_offer,
                            .foresee = foresee,
                            .page = page,
                            .unrouted = run_unrouted,
                            .is_nested = [] { return is_nested(nullptr); },
                            .launch = launch,
                            .is_canonical = is_canonical,
                            .start_device = start_device,
                            .threads = threads,
                            .settings = &current_settings};

}  // namespace
}  // namespace breakeven::dropin

const breakeven::dropin::Takeover* BREAKEVEN_TAKEOVER_ENTRY() {
  return &breakeven::dropin::takeover;
}
