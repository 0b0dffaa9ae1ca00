// What a Report works out, and its JSON.
#include "basics/formatted.hpp"
#include "calibration/entries.hpp"
#include "calibration/profile_json.hpp"
#include "engine/engine.hpp"
#include "report/advice.hpp"
#include "routines/keeping.hpp"
#include "routines/turning.hpp"
#include "system/guards.hpp"

#include <breakeven/context.hpp>

#include <nlohmann/json.hpp>

#include <algorithm>

namespace breakeven {
namespace {

using Json = nlohmann::ordered_json;

constexpr int json_version = 1;

Model model_of(const Report& report, const std::vector<Family>& families) {
  return {report.host, report.device,
          engine::limits_for(report.options, std::max(report.host.identity.cores, 1),
                             report.device ? report.device->memory_bytes : 0),
          families};
}

Call call_of(const Query& query) {
  constexpr Index largest = (Index{1} << 31) - 1;
  Call call = find_family(query.routine).call();
  call.from = query.from;
  call.m = query.m;
  call.n = query.n;
  call.k = query.k;
  call.beta = query.accumulates ? 1 : 0;
  call.batch = query.batch;
  if (call.batch < 0 || call.batch > largest) {
    throw InvalidArgument(formatted("{}: the batch is {}, but must be from 0 to {}", query.routine,
                                    call.batch, largest));
  }
  if (std::min({call.m, call.n, call.k}) < 0 || std::max({call.m, call.n, call.k}) > largest ||
      operand_bytes(call) > 0x1p46) {
    throw InvalidArgument(formatted(
        "{}: m = {}, n = {}, k = {}{}: sizes must be from 0 to {}, and the operands at most 64 TiB",
        query.routine, query.m, query.n, query.k,
        call.batch == 1 ? "" : formatted(", batch = {}", call.batch), largest));
  }
  if (const std::string_view objection = spec_of(call).objection(call); !objection.empty()) {
    throw InvalidArgument(formatted("{}: m = {}, n = {}, k = {}: {}", query.routine, query.m,
                                    query.n, query.k, objection));
  }
  if (query.uses < 1) {
    throw InvalidArgument(formatted("{}: uses is {}, not 1 or more", query.routine, query.uses));
  }
  call.a.pinned = call.b.pinned = call.c.pinned = query.pinned;
  return call;
}

/// Gives the largest input that can be kept a twin, and returns this call's share of its upload.
double keep_largest_input(Call& call, Index uses) {
  const Accesses access = accesses(call);
  const Slot slot = access.b.read && !access.b.written && access.b.elements() > access.a.elements()
                        ? Slot::b
                        : Slot::a;
  if (uses == 1 || !may_keep(call, slot)) {
    return 0;
  }
  call[slot].twin = future_twins.data();
  return static_cast<double>(access[slot].rows * access[slot].cols * element_bytes(call.scalar)) /
         static_cast<double>(uses);
}

Json json_of(const std::optional<Seconds>& time) { return time ? Json(time->count()) : Json(); }

}  // namespace

Report Report::of(const Profile& profile) {
  if (profile.hosts.empty()) {
    throw ProfileError("the profile has no host entry");
  }
  Report report{.host = profile.hosts.front()};
  const std::string ending = calibration::host_signature(report.host.identity);
  const auto newest = std::ranges::find_if(profile.devices, [&](const DeviceProfile& device) {
    return device.signature.ends_with(ending);
  });
  if (newest == profile.devices.end()) {
    report.unused.push_back({"", "the profile has none for this host"});
  } else if (auto device = calibration::find_device(profile, newest->signature);
             device->failure.empty()) {
    report.device = std::move(device);
  } else {
    report.unused.push_back({device->name, device->failure});
  }
  const system::QuietFloatingPoint quiet;
  report.advice = advise(report, {});
  return report;
}

std::vector<Crossover> Report::crossovers() const {
  const system::QuietFloatingPoint quiet;
  const Model model = model_of(*this, all_families());
  std::vector<Crossover> list;
  for (const Family family : all_families()) {
    if (model.knows_host(family) && model.knows_device(family)) {
      list.push_back({family.name(), crossover(model, family)});
    }
  }
  return list;
}

Explanation Report::explain(const Query& query) const {
  const system::QuietFloatingPoint quiet;
  Call call = call_of(query);
  const Model model = model_of(*this, {family_of(call)});
  const double shared_bytes = keep_largest_input(call, options.keep ? query.uses : 1);
  const Plan plan =
      choose(model, call,
             {.mode = options.mode,
              .device = device ? DeviceState::ready : DeviceState::absent,
              .turned_off = !parse_family_set(options.routines)[family_of(call).index()],
              .moves = {.for_gpu = {shared_bytes}},
              .forced_methods = parse_method_set(options.method)});
  Explanation explanation{query, decision_for(plan), flops(call)};
  call.method = plan.method;
  if (!explanation.decision.predicted_gpu) {
    return explanation;
  }
  if (const Tiling tiling = model.tiling(call); tiling.fits) {
    const DeviceCost cost = model.device_cost(call, tiling);
    explanation.upload_bytes = tiling.upload_bytes + shared_bytes;
    explanation.download_bytes = tiling.download_bytes;
    explanation.upload = Seconds(
        cost.upload_seconds +
        (shared_bytes > 0 ? model.transfer_seconds(&LinkProfile::upload, shared_bytes, 0, {}) : 0));
    explanation.kernel = Seconds(cost.kernel_seconds);
    explanation.download = Seconds(cost.download_seconds);
    explanation.start_up = Seconds(device->start_up_seconds);
    explanation.steps = tiling.steps;
  }
  return explanation;
}

std::string Report::to_json() const {
  Json json{{"version", json_version},
            {"mode", to_string(options.mode)},
            {"profile", profile_file.string()},
            {"profile_problem", profile_problem},
            {"server", server},
            {"keeping", keeping},
            {"host", calibration::json_of(host)},
            {"devices", Json::array()},
            {"unused", Json::array()},
            {"crossovers", Json::object()},
            {"advice", Json::array()}};
  if (device) {
    json["devices"].push_back(calibration::json_of(*device));
  }
  for (const DeviceProfile& other : other_devices) {
    json["devices"].push_back(calibration::json_of(other));
  }
  for (const UnusedDevice& entry : unused) {
    json["unused"].push_back({{"name", entry.name}, {"reason", entry.reason}});
  }
  for (const Crossover& entry : crossovers()) {
    json["crossovers"][entry.routine] = entry.size ? Json(*entry.size) : Json();
  }
  for (const Advice& entry : advice) {
    json["advice"].push_back(
        {{"topic", entry.topic}, {"evidence", entry.evidence}, {"remedy", entry.remedy}});
  }
  return calibration::dump(json, 2);
}

std::string Explanation::to_json() const {
  return calibration::dump({{"version", json_version},
                            {"routine", query.routine},
                            {"m", query.m},
                            {"n", query.n},
                            {"k", query.k},
                            {"uses", query.uses},
                            {"flops", flops},
                            {"side", to_string(decision.side)},
                            {"reason", to_string(decision.reason)},
                            {"provider", to_string(decision.provider)},
                            {"method", decision.method.empty() ? Json() : Json(decision.method)},
                            {"predicted_cpu", json_of(decision.predicted_cpu)},
                            {"predicted_gpu", json_of(decision.predicted_gpu)},
                            {"upload_bytes", upload_bytes},
                            {"download_bytes", download_bytes},
                            {"upload_seconds", upload.count()},
                            {"kernel_seconds", kernel.count()},
                            {"download_seconds", download.count()},
                            {"start_up_seconds", start_up.count()},
                            {"steps", steps}},
                           2);
}

std::string_view version() { return BREAKEVEN_VERSION; }

}  // namespace breakeven
