#include "cli/profile_choice.hpp"

#include "basics/formatted.hpp"
#include "basics/lower_case.hpp"
#include "calibration/profile_json.hpp"
#include "calibration/store.hpp"
#include "cli/trace_reader.hpp"
#include "system/module.hpp"

#include <breakeven/errors.hpp>

#include <nlohmann/json.hpp>

#include <algorithm>
#include <iostream>

namespace breakeven::cli {
namespace {

/// Names come from files, and must not steer a terminal.
std::string in_quotes(const std::string& name) { return calibration::dump(name, -1); }

using UsedBlas = BlasUse::Library;

/// The newest whose BLAS has this name, or failing that has it in its name.
HostProfile host_named(const Profile& profile, const std::string& text) {
  std::string known;
  const HostProfile* partial = nullptr;
  for (const HostProfile& host : profile.hosts) {
    const std::string name = lower_case(host.identity.blas);
    if (name == lower_case(text)) {
      return host;
    }
    partial =
        partial == nullptr && name.find(lower_case(text)) != std::string::npos ? &host : partial;
    known += (known.empty() ? "" : ", ") + in_quotes(host.identity.blas);
  }
  if (partial == nullptr) {
    throw InvalidArgument(formatted(
        "no measured BLAS is called {}; there are {}. `breakeven calibrate -- PROGRAM` adds one",
        in_quotes(text), known.empty() ? "none" : known));
  }
  return *partial;
}

HostProfile host_for(const Profile& profile, HostIdentity identity, const UsedBlas& blas) {
  std::tie(identity.blas, identity.blas_threads) = blas;
  for (const HostProfile& host : profile.hosts) {
    if (UsedBlas(host.identity.blas, host.identity.blas_threads) == blas) {
      return host;
    }
  }
  std::cerr << formatted(
      "breakeven: {} has no curves in the profile; `breakeven calibrate -- PROGRAM` adds them\n",
      in_quotes(blas.first));
  return {.identity = identity};
}

}  // namespace

void BlasUse::add(const nlohmann::json& call) {
  if (call.contains("blas")) {
    seconds_[{call["blas"], call.at("blas_threads")}] += call["seconds"].get<double>();
  }
}

std::optional<UsedBlas> BlasUse::busiest() const {
  const auto most = std::ranges::max_element(seconds_, {}, [](auto& e) { return e.second; });
  for (const auto& [blas, time] : seconds_) {
    if (blas.first != most->first.first) {
      std::cerr << formatted("breakeven: the program also used {}, which --blas can show\n",
                             in_quotes(blas.first));
    }
  }
  return seconds_.empty() ? std::nullopt : std::optional(most->first);
}

BlasUse blas_use_of(const std::vector<std::string>& traces) {
  BlasUse use;
  read_traces(traces, [&](const nlohmann::json& call) { use.add(call); });
  return use;
}

Profile load_named_profile(const std::string& name) {
  const std::filesystem::path shipped =
      system::module_folder() / "profiles" / (lower_case(name) + ".json");
  std::error_code ignored;
  const bool is_shipped = name.find('/') == std::string::npos &&
                          !std::filesystem::exists(name, ignored) && exists(shipped, ignored);
  return Profile::load(is_shipped ? shipped : std::filesystem::path(name));
}

Report report_on(const Subject& subject, const BlasUse& use, const std::function<Report()>& local) {
  const std::optional<UsedBlas> used = subject.blas.empty() ? use.busiest() : std::nullopt;
  const bool is_local = subject.profile.empty();
  Profile profile = is_local ? Profile{} : load_named_profile(subject.profile);
  Report report = is_local ? local() : Report::of(profile);
  report.profile_file = is_local ? report.profile_file : std::filesystem::path(subject.profile);
  if (!used && subject.blas.empty()) {
    return report;
  }
  if (is_local) {
    profile = calibration::Store(report.options.profile).load();
    std::erase_if(profile.hosts, [&](const HostProfile& host) {
      return host.identity.cpu != report.host.identity.cpu;
    });
  }
  profile.hosts = {used ? host_for(profile, report.host.identity, *used)
                        : host_named(profile, subject.blas)};
  if (profile.hosts.front() == report.host) {
    return report;
  }
  Report chosen = Report::of(profile);
  if (!is_local) {
    chosen.profile_file = report.profile_file;
    return chosen;
  }
  // The devices and their links are as they are now.
  const auto is_of_link = [](const Advice& advice) { return advice.topic == "link"; };
  std::erase_if(chosen.advice, is_of_link);
  std::ranges::copy_if(report.advice, std::back_inserter(chosen.advice), is_of_link);
  report.host = std::move(chosen.host);
  report.advice = std::move(chosen.advice);
  return report;
}

}  // namespace breakeven::cli
