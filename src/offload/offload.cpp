#include "offload/offload.hpp"

#include "host/plain_copies.hpp"
#include "offload/blocked.hpp"
#include "offload/flags.hpp"
#include "offload/pipeline.hpp"
#include "offload/trials.hpp"
#include "routines/methods.hpp"
#include "system/guards.hpp"

#include <algorithm>

namespace breakeven::offload {
namespace {

Outcome outcome_of(const std::exception_ptr& failure, ActiveDevice& device) {
  try {
    std::rethrow_exception(failure);
  } catch (const Unusual& unusual) {
    return {Side::cpu, unusual.redo};
  } catch (const OutOfMemory& error) {
    return {Side::cpu, Redo::out_of_memory, error.what()};
  } catch (const std::bad_alloc&) {
    return {Side::cpu, Redo::out_of_memory, "the host is out of memory"};
  } catch (const std::exception& error) {
    device.note_failure(error.what());
    return {Side::cpu, Redo::device_failure, error.what()};
  }
}

Outcome try_device(ActiveDevice& device, Run& run, Method method, const Tiling& tiling,
                   bool timed) {
  const system::QuietFloatingPoint quiet;
  Attempt attempt(device, method, tiling, timed);
  try {
    run.on_device(attempt);
    device.note_success();
    return {.kernel_seconds = attempt.kernel_seconds(),
            .method = attempt.method(),
            .survey = attempt.findings()};
  } catch (...) {
    Outcome outcome = outcome_of(std::current_exception(), device);
    attempt.abort(std::current_exception());
    outcome.wrote_twin = attempt.wrote_twin();
    outcome.method = attempt.method();
    return outcome;
  }
}

Limits within_device(Limits limits, ActiveDevice& device) {
  limits.column_bytes = device.runtime().slot_size();
  return limits;
}

bool can_use(ActiveDevice& device, const Call& call, Method method) {
  const auto is_there = [&](Routine kernel) { return device.device().has_kernel(kernel); };
  const KernelList& kernels = describe(method).kernels;
  const Call way = with_method(call, method);
  return suits(method, call) && device.device().offers(way) &&
         device.verdict_on(way) != Verdict::failed &&
         (kernels.empty() ? is_there(call.routine) : std::ranges::all_of(kernels, is_there));
}

/// Emulation runs only where it is named.
bool is_allowed(Method method, const Call& call, bool is_bound) {
  return is_bound ? method == call.method : method != Method::emulated;
}

struct Way {
  Call call;
  Tiling tiling;
};

/// The call with a method that can run it whole: its own if it names one whose kernels the device
/// has, and otherwise the first that fits.
std::optional<Way> as_whole(ActiveDevice& device, const Call& call, const Limits& limits) {
  if (device.device().fitness_for(call) != device::Fitness::whole) {
    return std::nullopt;
  }
  const bool is_bound = suits(call.method, call) && has_kernels(device, call);
  for (const Method method : spec_of(call).methods) {
    if (is_allowed(method, call, is_bound) && can_use(device, call, method)) {
      const Call way = with_method(call, method);
      if (const Tiling tiling = tile(way, limits); tiling.fits) {
        return Way{way, tiling};
      }
    }
  }
  return std::nullopt;
}

/// Emulation is only for speed, so a call that cannot have it runs natively.
bool lacks_emulation(ActiveDevice& device, const Call& call, const Limits& limits) {
  return call.method == Method::emulated &&
         (!has_kernels(device, call) || !as_whole(device, call, limits));
}

bool fits_in_parts(ActiveDevice& device, const Call& call, const Limits& limits) {
  return device.device().fitness_for(call) != device::Fitness::none &&
         has_kernels(device, with_method(call, Method::any)) && can_block(call, limits);
}

std::unique_ptr<Run> run_for(const Call& call, const Tiling& tiling, const host::Executor& host,
                             int threads) {
  const auto plain = [is_direct = tiling.direct, &host, threads](const Call& turned) {
    return is_direct ? direct_run(turned, threads) : run_of_method(turned, host, threads);
  };
  return needs_turning(call) ? turning_run(call, plain, threads) : plain(call);
}

/// Holds the trial of the call's method, if one is due.
bool is_trusted(ActiveDevice& device, const Call& way, Limits limits, const host::Executor& host) {
  if (!device.device().needs_trial(way)) {
    return true;
  }
  std::atomic<Verdict>& verdict = device.verdict_on(way);
  if (verdict == Verdict::none) {
    const system::QuietFloatingPoint quiet;
    limits.tile = 0;
    const auto run = [&](const Call& call) {
      const Tiling tiling = tile(call, limits);
      return tiling.fits && try_device(device, *run_for(call, tiling, host, limits.threads),
                                       call.method, tiling, false)
                                    .side == Side::gpu;
    };
    verdict = passes_trial(way.method, way.scalar, run) ? Verdict::passed : Verdict::failed;
  }
  return verdict == Verdict::passed;
}

std::optional<Outcome> run_whole(ActiveDevice& device, const Call& call, Limits limits,
                                 const host::Executor& host, bool timed,
                                 const FetchInputs& fetch_inputs) {
  std::optional<Outcome> outcome;
  // Other calls or processes may hold part of the budget, so smaller tiles get a few tries.
  constexpr int most_tries = 4;
  for (int tries = 0; tries < most_tries; ++tries) {
    if (device.retired()) {
      return Outcome{Side::cpu, Redo::device_failure, device.retirement_reason()};
    }
    const std::optional<Way> way = as_whole(device, call, limits);
    if (!way) {
      break;
    }
    if (!is_trusted(device, way->call, limits, host)) {
      outcome = {Side::cpu, Redo::inaccurate_result,
                 "this release of the library failed its trial"};
      continue;
    }
    const Tiling& tiling = way->tiling;
    const auto run = run_for(way->call, tiling, host, limits.threads);
    outcome = try_device(device, *run, way->call.method, tiling, timed);
    raise_underflow(call, outcome->survey, host);
    if (outcome->side == Side::cpu && run->has_committed()) {
      if (fetch_inputs) {
        fetch_inputs(outcome->wrote_twin);
      }
      outcome->side = Side::split;
      outcome->info = run->finish_on_host(host);
    }
    if (outcome->side != Side::cpu || outcome->redo != Redo::out_of_memory || outcome->wrote_twin ||
        run->has_spoiled_input()) {
      break;
    }
    if (way->call.method == Method::emulated) {
      const auto native =
          run_whole(device, with_method(call, Method::any), limits, host, timed, fetch_inputs);
      return native ? native : outcome;
    }
    limits.device_bytes = static_cast<std::size_t>(tiling.device_bytes / 3);
  }
  return outcome;
}

}  // namespace

bool has_kernels(ActiveDevice& device, const Call& call) {
  return std::ranges::any_of(spec_of(call).methods, [&](Method method) {
    return is_allowed(method, call, suits(call.method, call)) && can_use(device, call, method);
  });
}

bool can_run(ActiveDevice& device, const Call& call, const Limits& limits) {
  const Limits own = within_device(limits, device);
  if (lacks_emulation(device, call, own)) {
    return can_run(device, with_method(call, Method::any), limits);
  }
  return as_whole(device, call, own) || fits_in_parts(device, call, own) ||
         (can_copy_for_device(call) && can_run(device, as_plain(call), limits));
}

Outcome run(ActiveDevice& device, const Call& call, Limits limits, const host::Executor& host,
            bool timed, const FetchInputs& fetch_inputs) {
  limits = within_device(limits, device);
  if (lacks_emulation(device, call, limits)) {
    return run(device, with_method(call, Method::any), limits, host, timed, fetch_inputs);
  }
  const device::Annotation range(device.device(), spec_of(call).name().data());
  const RunWhole whole = [&](const Call& part) {
    return run_whole(device, part, limits, host, timed, fetch_inputs);
  };
  if (std::optional<Outcome> outcome = whole(call)) {
    return std::move(*outcome);
  }
  if (can_copy_for_device(call)) {
    const host::PlainCopies copies(call, limits.threads);
    Outcome outcome = run(device, copies.call(), limits, host, timed, fetch_inputs);
    if (outcome.side != Side::cpu) {
      copies.write_back(outcome.info == 0);
    }
    return outcome;
  }
  if (timed || !fits_in_parts(device, call, limits) ||
      !host.supports({.routine = Routine::trsm,
                      .scalar = call.scalar,
                      .a = call.a,
                      .b = call.b,
                      .c = call.c})) {
    return {Side::cpu, Redo::out_of_memory, "the call does not fit the device's budget"};
  }
  Outcome outcome = run_blocked(call, whole, host);
  outcome.method = method_of(call);
  return outcome;
}

}  // namespace breakeven::offload
