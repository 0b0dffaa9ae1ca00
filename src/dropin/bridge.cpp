// The drop-in's half of libbreakeven.
#include "dropin/bridge.hpp"

#include "dropin/routers.hpp"
#include "host/guards.hpp"

#include <fmt/core.h>

#include <sstream>

namespace breakeven::dropin {
namespace {

/// A summary or a tally counts every call, even of a routine that is turned off.
double bypass_flops(dispatch::Router& router, const Call& call, Settings settings) {
  return routers().counts_every_call(settings)
             ? -1
             : router.bypass_flops(family_of(call), routers().mode(settings));
}

struct Progress {
  const Original& original;
  bool started = false;
};

Index run_original(const host::Executor& /*executor*/, const void* closure) {
  auto& progress = *static_cast<Progress*>(const_cast<void*>(closure));
  progress.started = true;
  return progress.original.run(progress.original.closure);
}

void route_call(Settings settings, const LibraryId& library, const Call& call,
                const Original& original, Routed& routed) {
  Progress progress{original};
  dispatch::Router* router = nullptr;
  try {
    router = &routers().of(library);
    routed.bypass_flops = bypass_flops(*router, call, settings);
  } catch (const std::exception&) {
    // With no memory or file descriptors to start on, the program still has its own BLAS.
  }
  if (router == nullptr || flops(call) <= routed.bypass_flops) {
    original.run(original.closure);
    return;
  }
  const dispatch::Result result =
      router->run(call, routers().mode(settings), {run_original, &progress});
  routers().tally().record(family_of(call), result.decision);
  routed.info = result.info;
  routed.ran_original = progress.started;
  routed.bypass_flops = bypass_flops(*router, call, settings);
}

void make_copy(Settings settings, const StridedCopy& copy, const Original& original) {
  SharedCopies* copies = nullptr;
  try {
    copies = routers().shared_copies(settings, copy.scalar);
  } catch (const std::exception&) {
    // As for a routed call, the program still has its own BLAS.
  }
  if (copies == nullptr) {
    original.run(original.closure);
  } else {
    copies->run(copy, original);
  }
}

std::string report_on_libraries(Settings settings, FindLibraries loaded, bool as_json) {
  const host::QuietFloatingPoint quiet;
  const std::vector<Report> reports = routers().reports(settings, loaded);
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
    return fmt::format(R"({{"version":1,"mode":"{}","libraries":[{}]}})",
                       to_string(routers().mode(settings)), out.str());
  }
  return reports.empty() ? "The program has not loaded a BLAS.\n" : out.str();
}

constexpr Bridge bridge{
    .route = route_call,
    .mode = [](Settings settings) { return routers().mode(settings); },
    .report = report_on_libraries,
    .totals =
        [](Settings settings) {
          const host::QuietFloatingPoint quiet;
          return routers().tally().totals(routers().counts_every_call(settings));
        },
    .statistics_json =
        [](Settings settings) {
          const host::QuietFloatingPoint quiet;
          return routers().tally().json(routers().counts_every_call(settings));
        },
    .reset_statistics = [] { routers().tally().reset(); },
    .copy = make_copy,
};

}  // namespace
}  // namespace breakeven::dropin

using namespace breakeven;

const dropin::Bridge* breakeven_bridge() { return &dropin::bridge; }

void breakeven_calibrate_library(const dropin::LibraryId& library,
                                 const CalibrationOptions& options, Report& report) {
  static auto* const routers = new dropin::Routers(dropin::Routers::Purpose::calibration);
  dispatch::Router& router = routers->of(library);
  dispatch::CalibrationRequest request = dispatch::request_for(options);
  for (const Family family : all_families()) {
    const Pipeline pipeline = describe(family.routine).pipeline;
    if (pipeline == Pipeline::direct || pipeline == Pipeline::batch) {
      continue;  // Only the C++ API has these.
    }
    const bool is_common = family.scalar == ScalarType::d || family.routine == Routine::gemm;
    if ((is_common || options.thorough) && router.host().blas->supports(square_call(family, 1))) {
      request.families.push_back(family);
    }
  }
  router.calibrate(request);
  report = router.report();
}
