// The drop-in's half of the core.
#include "dropin/bridge.hpp"

#include "basics/formatted.hpp"
#include "basics/made_once.hpp"
#include "dropin/census_calibration.hpp"
#include "dropin/routers.hpp"
#include "engine/shared_engine.hpp"
#include "host/plain_copies.hpp"
#include "host/signs.hpp"
#include "report/page/sections.hpp"
#include "routines/keeping.hpp"
#include "system/fork_fence.hpp"
#include "system/guards.hpp"

#include <sstream>

namespace breakeven::dropin {
namespace {

bool is_canonical(Settings settings, const Call& call) try {
  return settings.choice != Settings::Choice::off &&
         routers().engine().sign_rule.is_canonical(call);
} catch (const std::exception&) {
  return false;  // With no engine, no call leaves the host.
}

/// A summary or a tally counts every call, even of a routine that is turned off.
double bypass_flops(engine::Router& router, const Call& call, Settings settings) {
  const Family family = family_of(call);
  return routers().counts_every_call(settings)
             ? -1
             : std::min(router.bypass_flops(family, routers().mode(settings)),
                        router.engine().sign_rule.untouched_flops(family));
}

/// The caller expects a BLAS, and so its floating-point flags.
Call as_blas(Call call) {
  call.raises_flags = !spec_of(call).is_lapack() && !has(call, Trait::factors_items);
  return call;
}

void launch() try {
  const system::ForkFence fence;
  const system::QuietFloatingPoint quiet;
  made_once([]() -> std::shared_ptr<engine::Engine> {
    std::vector<std::string> problems;
    const Options options = Options::from_environment(problems);
    if (fleet::is_served(options)) {
      remote::announce_launch(options);
      return nullptr;
    }
    // The routers take it over, unless the program changes its options before its first call.
    return options.start == Start::now ? engine::shared_engine(options) : nullptr;
  });
} catch (const std::exception&) {
  // The first call tries again, and reports what is wrong.
}

void claim_cards() try {
  const system::QuietFloatingPoint quiet;
  const system::Uncancellable uncancellable;
  remote::claim_exclusive_cards();
} catch (const std::exception&) {
  // Then no server of ours can be reached.
}

/// Null if the call is not to be shown to it.
engine::Router* router_for(Settings settings, const LibraryId& library, const Call& call,
                           double& bypass) try {
  engine::Router& router = routers().of(library);
  bypass = bypass_flops(router, call, settings);
  return screened_flops(call) <= bypass ? nullptr : &router;
} catch (const std::exception&) {
  // With no memory or file descriptors to start on, the program still has its own BLAS.
  return nullptr;
}

/// Only level 2 has operands that are not plain here, and those are small beside its matrix. Empty
/// if there is no memory for them.
std::optional<host::PlainCopies> with_plain_vectors(const Call& call) try {
  return std::optional<host::PlainCopies>(std::in_place, call, 1);
} catch (const std::bad_alloc&) {
  return std::nullopt;
}

void route_call(Settings settings, const LibraryId& library, const Call& call, OwnCall own_call,
                Outcome& outcome) {
  engine::Router* router = router_for(settings, library, call, outcome.bypass_flops);
  const std::optional<host::PlainCopies> vectors =
      router == nullptr ? std::nullopt : with_plain_vectors(call);
  if (!vectors) {
    own_call();
    return;
  }
  const engine::Outcome result = router->run(
      as_blas(vectors->call()), {.mode = routers().mode(settings), .own_call = own_call});
  if (!result.ran_own_call) {
    vectors->write_back(true);
  }
  if (result.info == 0 && is_canonical(settings, call)) {
    host::make_canonical(call, routers().engine().threads);
  }
  outcome.info = result.info;
  outcome.ran_own_call = result.ran_own_call;
  outcome.bypass_flops = bypass_flops(*router, call, settings);
}

bool may_take_over(const Call& call) { return routers().engine().routed[family_of(call).index()]; }

Answer take_offer(Settings settings, const LibraryId& library, const Offer& offer, double& bypass) {
  engine::Router* router = router_for(settings, library, offer.call, bypass);
  if (router == nullptr || !may_take_over(offer.call)) {
    return Answer::declined;
  }
  const engine::Outcome result = router->run(as_blas(offer.call), {.mode = routers().mode(settings),
                                                                   .own_call = offer.original,
                                                                   .prepare = offer.prepare,
                                                                   .finish = offer.finish});
  bypass = bypass_flops(*router, offer.call, settings);
  if (result.ran_own_call) {
    return Answer::ran_original;
  }
  return result.info == 0 ? Answer::done : Answer::declined;
}

void start_device(Settings settings) try {
  if (routers().mode(settings) != Mode::cpu) {
    routers().engine().fleet.start_all();
  }
} catch (const std::exception&) {
  // The report that follows meets the same trouble, and says so.
}

int threads() try { return routers().engine().threads; } catch (const std::exception&) {
  return 1;
}

void make_copy(Settings settings, const StridedCopy& copy, OwnCall own_call) {
  SharedCopies* copies = nullptr;
  try {
    copies = routers().shared_copies(settings, copy.scalar);
  } catch (const std::exception&) {
    // As for a routed call, the program still has its own BLAS.
  }
  if (copies == nullptr) {
    own_call();
  } else {
    copies->run(copy, own_call);
  }
}

std::string report_on_libraries(Settings settings, FindLibraries loaded, ReportFormat format) {
  const std::vector<Report> reports = routers().reports(settings, loaded);
  if (format == ReportFormat::page) {
    return reports.empty() ? "" : report::page_of(reports.front(), {});
  }
  const bool as_json = format == ReportFormat::json;
  std::ostringstream out;
  for (const Report& report : reports) {
    if (&report != &reports.front()) {
      out << (as_json ? ",\n" : "\n");
    }
    if (as_json) {
      out << report.to_json();
    } else {
      out << report;
    }
  }
  if (as_json) {
    return formatted(R"({{"version":1,"mode":"{}","libraries":[{}]}})",
                     to_string(routers().mode(settings)), out.str());
  }
  return reports.empty() ? "The program has not loaded a BLAS.\n" : out.str();
}

/// Copies as much as fits, and returns the length of the whole.
int deliver(std::string_view text, std::span<char> buffer) {
  if (!buffer.empty()) {
    buffer[text.copy(buffer.data(), buffer.size() - 1)] = '\0';
  }
  return static_cast<int>(text.size());
}

Forecast foresee(Settings settings, const LibraryId& library, const Call& call) try {
  Forecast forecast;
  if (may_take_over(call)) {
    const Decision decision = routers().of(library).predict(call, routers().mode(settings));
    const system::QuietFloatingPoint quiet;
    forecast = {decision.side != Side::cpu, decision.predicted_cpu.value_or(Seconds(-1)).count(),
                decision.predicted_gpu.value_or(Seconds(-1)).count()};
    std::ostringstream sentence;
    sentence << decision;
    deliver(family_of(call).operation(), forecast.routine);
    deliver(to_string(decision.reason), forecast.reason);
    deliver(sentence.str(), forecast.sentence);
  }
  return forecast;
} catch (const std::exception&) {
  return {};
}

template <class Body>
int answer(Problem& problem, const Body& body) {
  const system::QuietFloatingPoint quiet;
  try {
    return body();
  } catch (const std::exception& error) {
    deliver(error.what(), problem);
    return BREAKEVEN_ERROR_FAILED;
  }
}

int get_mode(Settings settings, Problem& problem) {
  return answer(problem, [&] { return static_cast<int>(routers().mode(settings)); });
}

int get_report(Settings settings, FindLibraries loaded, ReportFormat format, std::span<char> buffer,
               Problem& problem) {
  return answer(problem,
                [&] { return deliver(report_on_libraries(settings, loaded, format), buffer); });
}

int get_totals(Settings settings, breakeven_statistics& totals, Problem& problem) {
  return answer(problem, [&] {
    totals = routers().engine().tally.totals(routers().counts_every_call(settings));
    return 0;
  });
}

int get_statistics_json(Settings settings, std::span<char> buffer, Problem& problem) {
  return answer(problem, [&] {
    return deliver(routers().engine().tally.json(routers().counts_every_call(settings)), buffer);
  });
}

int reset_statistics(Problem& problem) {
  return answer(problem, [] {
    routers().engine().tally.reset();
    return 0;
  });
}

int begin_resident(const void* data, std::size_t bytes, Problem& problem) {
  return answer(problem, [&] {
    routers().engine().keeper.promise(system::Span::of(data, bytes));
    return 0;
  });
}

int end_resident(const void* data, std::size_t bytes, Problem& problem) {
  return answer(problem, [&]() -> int {
    if (routers().engine().keeper.end_promise(system::Span::of(data, bytes))) {
      return 0;
    }
    deliver(formatted("this process has no promise of {} bytes at {}", bytes, data), problem);
    return BREAKEVEN_ERROR_ARGUMENT;
  });
}

constexpr Bridge bridge{
    .launch = launch,
    .claim_cards = claim_cards,
    .route = route_call,
    .offer = take_offer,
    .foresee = foresee,
    .is_canonical = is_canonical,
    .start_device = start_device,
    .threads = threads,
    .copy = make_copy,
    .mode = get_mode,
    .report = get_report,
    .totals = get_totals,
    .statistics_json = get_statistics_json,
    .reset_statistics = reset_statistics,
    .begin_resident = begin_resident,
    .end_resident = end_resident,
    .calibrate = calibrate_for_census,
    .fork_handlers = system::fork_handlers,
};

}  // namespace
}  // namespace breakeven::dropin

const breakeven::dropin::Bridge* BREAKEVEN_BRIDGE_ENTRY() { return &breakeven::dropin::bridge; }
