#include "cli/summary.hpp"

#include "basics/formatted.hpp"
#include "basics/units.hpp"
#include "basics/variables.hpp"
#include "cli/commands.hpp"
#include "cli/run_account.hpp"
#include "cli/trace_reader.hpp"
#include "tracing/call_totals.hpp"

#include <breakeven/view.hpp>

#include <nlohmann/json.hpp>

#include <array>
#include <bit>
#include <iostream>
#include <map>
#include <set>
#include <tuple>

namespace breakeven::cli {
namespace {

using Json = nlohmann::json;

struct Row : tracing::CallTotals {
  /// Some of its calls have no model, so their saving is not counted.
  bool unmeasured = false;
  /// What its calls would take on another machine's CPU, as far as that is known.
  double seconds_elsewhere = 0;
  double unmeasured_seconds = 0;

  void include(const Row& other) {
    add(other);
    unmeasured = unmeasured || other.unmeasured;
    seconds_elsewhere += other.seconds_elsewhere;
    unmeasured_seconds += other.unmeasured_seconds;
  }

  /// Adds its fields to those that name it.
  [[nodiscard]] nlohmann::ordered_json json(nlohmann::ordered_json fields) const {
    fields.update({{"cpu_calls", on_cpu},
                   {"cpu_seconds", cpu_seconds},
                   {"gpu_calls", on_gpu},
                   {"gpu_seconds", gpu_seconds},
                   {"redone_calls", redone},
                   {"saved_seconds", saved_seconds},
                   {"saving_is_partial", unmeasured}});
    return fields;
  }
};

/// A call's own reason, or a closer one that only a summary has.
std::string reason_of(const Json& line) {
  const std::string reason = line.value("reason", "short");
  const bool is_job_wide = line.contains("rank") && line.contains("vectors");
  if (line.value("redone", false)) {
    return "redone";
  }
  return is_job_wide && reason == "not_calibrated" ? "no_job_profile" : reason;
}

std::string meaning_of(const std::string& reason) {
  constexpr std::array<std::pair<std::string_view, const char*>, 14> meanings{{
      {"faster", "the CPU was predicted to be faster"},
      {"estimated", "the CPU was estimated to be faster"},
      {"too_close", "the GPU's lead was too small to be sure of"},
      {"start_up", "the GPU was faster, but not ready yet"},
      {"retry", "the CPU was being timed again"},
      {"short", "calls of under 100 us"},
      {"trivial", "there was nothing to compute"},
      {"forced", "the mode asked for it"},
      {"turned_off", "BREAKEVEN_ROUTINES leaves them out"},
      {"too_large", "they were past the GPU's budget or limits"},
      {"redone", "the GPU's work was redone"},
      {"no_device", "no GPU was in use; `breakeven report` says why"},
      {"not_calibrated", "there was no model for them; `breakeven calibrate -- PROGRAM` makes one"},
      {"no_job_profile",
       "ranks route eigenvalues and the SVD only by a calibrated file that BREAKEVEN_PROFILE "
       "names"},
  }};
  const auto* const found =
      std::ranges::find_if(meanings, [&](const auto& entry) { return entry.first == reason; });
  return found == meanings.end() ? "a reason that this command does not know" : found->second;
}

class Summary {
 public:
  explicit Summary(const std::optional<Report>& elsewhere) : elsewhere_(elsewhere) {}

  void add(const Json& line) {
    const Row row = row_of(line);
    rows_[line.at("op").get<std::string>()].include(row);
    all_.include(row);
    if (line.contains("rank")) {
      ranks_[line["rank"].get<int>()].include(row);
    }
    if (row.on_cpu > 0) {
      reasons_[reason_of(line)] += row.cpu_seconds;
    }
  }

  [[nodiscard]] const Row& total() const { return all_; }
  [[nodiscard]] bool is_empty() const { return rows_.empty(); }

  void print_json(std::ostream& out, int torn_records) const {
    using Ordered = nlohmann::ordered_json;
    Ordered json{{"version", 1},
                 {"routines", Ordered::array()},
                 {"ranks", Ordered::array()},
                 {"total", all_.json(Ordered::object())},
                 {"torn_records", torn_records},
                 {"cpu_seconds_by_reason", reasons_}};
    for (const auto& [name, row] : rows_) {
      json["routines"].push_back(row.json({{"op", name}}));
    }
    for (const auto& [rank, row] : ranks_) {
      json["ranks"].push_back(row.json({{"rank", rank}}));
    }
    out << json.dump(2) << '\n';
  }

  void print(std::ostream& out) const {
    print_heading(out, "routine");
    for (const auto& [name, row] : rows_) {
      print_row(out, name, row);
    }
    print_row(out, "total", all_);
    if (!ranks_.empty()) {
      print_heading(out << '\n', "rank");
    }
    for (const auto& [rank, row] : ranks_) {
      print_row(out, std::to_string(rank), row);
    }
    print_notes(out, all_);
  }

  void print_reasons(std::ostream& out) const {
    out << (reasons_.empty() ? "" : "\nOn the CPU, by reason:\n");
    for (const auto& [reason, seconds] : longest_first(reasons_)) {
      out << formatted("{:>10}  {}\n", format_seconds(seconds), meaning_of(reason));
    }
  }

 private:
  static constexpr std::string_view layout = "{:<10}{:>12}{:>12}{:>12}{:>12}{:>14}\n";

  Row row_of(const Json& line) {
    const auto seconds = line.at("seconds").get<double>();
    const bool on_cpu = line.at("side") == "cpu";
    Row row{Row::of(on_cpu ? Side::cpu : Side::gpu, line.value("calls", std::int64_t{1}), seconds)};
    row.redone = line.value("redone", false) ? 1 : 0;
    row.seconds_elsewhere = seconds;
    if (!line.contains("reason")) {
      return row;  // A sum of short calls.
    }
    if (elsewhere_) {
      const Decision& there = predict(line);
      row.unmeasured = there.reason == Reason::not_calibrated;
      row.seconds_elsewhere = there.predicted_cpu.value_or(Seconds(seconds)).count();
      row.unmeasured_seconds = row.unmeasured ? row.seconds_elsewhere : 0;
      row.saved_seconds =
          there.side == Side::gpu ? (*there.predicted_cpu - *there.predicted_gpu).count() : 0;
    } else if (!on_cpu || row.redone > 0) {
      const Json& predicted = line.at("predicted_cpu");
      row.unmeasured = predicted.is_null();
      row.saved_seconds = predicted.is_null() ? 0 : predicted.get<double>() - seconds;
    }
    return row;
  }

  const Decision& predict(const Json& line) {
    const auto size = [&](const char* name) { return line.value(name, std::int64_t{0}); };
    const std::string form = line.value("vectors", true) ? "" : "_values";
    const Query query{.routine = line["op"].get<std::string>() + form,
                      .m = size("m"),
                      .n = size("n"),
                      .k = size("k"),
                      .from = line.value("from", "") == "right" ? From::right : From::left,
                      .batch = line.value("batch", Index{1}),
                      .uses = static_cast<Index>(std::bit_floor(line.value("uses", 1UL)))};
    const auto [entry, is_new] = predictions_.try_emplace(
        {query.routine, query.m, query.n, query.k, query.from, query.batch, query.uses});
    if (is_new) {
      entry->second = elsewhere_->explain(query).decision;
    }
    return entry->second;
  }

  void print_heading(std::ostream& out, std::string_view name) const {
    out << formatted(layout, name, "CPU calls", "CPU time", "GPU calls", "GPU time",
                     elsewhere_ ? "would save" : "saved (est.)");
  }

  static void print_row(std::ostream& out, const std::string& name, const Row& row) {
    const auto time = [](double seconds) { return seconds == 0 ? "-" : format_seconds(seconds); };
    out << formatted(layout, name, row.on_cpu, time(row.cpu_seconds), row.on_gpu,
                     time(row.gpu_seconds), time(row.saved_seconds) + (row.unmeasured ? "*" : ""));
  }

  void print_notes(std::ostream& out, const Row& all) const {
    if (elsewhere_) {
      out << formatted("Savings are for {} against its own machine's CPU.\n",
                       elsewhere_->device->name);
    }
    if (all.unmeasured) {
      out << (elsewhere_ ? "* Not in that profile: run `breakeven calibrate --thorough` there.\n"
                         : "* Leaves out calls whose CPU time has not been calibrated.\n");
    }
    if (all.redone > 0) {
      out << formatted("{} {} redone on the CPU; BREAKEVEN_TRACE says why.\n", all.redone,
                       all.redone == 1 ? "call was" : "calls were");
    }
  }

  const std::optional<Report>& elsewhere_;
  std::map<std::string, Row> rows_;
  std::map<int, Row> ranks_;
  Row all_;
  std::map<std::string, double> reasons_;
  std::map<std::tuple<std::string, Index, Index, Index, From, Index, Index>, Decision> predictions_;
};

}  // namespace

void print_summary(std::ostream& out, std::istream& trace, const std::optional<Report>& elsewhere,
                   double wall_seconds, const std::string& why_incomplete) {
  Summary summary(elsewhere);
  RunAccount account(wall_seconds);
  std::set<std::string> load_failures;
  for (std::string line; std::getline(trace, line);) {
    if (line.empty()) {
      continue;
    }
    if (line.starts_with(load_failure_mark)) {
      load_failures.insert(line.substr(1));
      continue;
    }
    try {
      if (const Json record = Json::parse(line); !account.take(record)) {
        summary.add(record);
      }
    } catch (const Json::exception&) {
      // A line that a full disk or a killed process cut short.
    }
  }
  for (const std::string& cause : load_failures) {
    out << "breakeven: calls went straight to the program's own BLAS, because breakeven's core "
           "could not be loaded: "
        << cause << '\n';
  }
  if (!why_incomplete.empty()) {
    out << "breakeven: calls are missing from the summary: " << why_incomplete
        << ". Set TMPDIR to a folder that has room.\n";
  }
  if (!summary.is_empty()) {
    summary.print(out);
    account.print_balance(out, summary.total(), !elsewhere);
    if (!elsewhere) {
      account.print_server(out);
      summary.print_reasons(out);
      account.print_unwatched(out);
    }
  } else if (load_failures.empty() && why_incomplete.empty()) {
    account.print_advice(out);
  }
  account.print_unrouted(out);
  account.print_remarks(out);
  if (const Row& all = summary.total();
      elsewhere && !summary.is_empty() && why_incomplete.empty()) {
    account.print_verdict(out, *elsewhere->device, all.cpu_seconds + all.gpu_seconds,
                          all.seconds_elsewhere, all.seconds_elsewhere - all.saved_seconds,
                          all.unmeasured_seconds);
  }
}

int summary(const SummaryArguments& arguments) {
  const std::optional<Report> here;
  Summary merged(here);
  const int torn_records =
      read_traces(arguments.files, [&](const Json& line) { merged.add(line); });
  if (arguments.json) {
    merged.print_json(std::cout, torn_records);
  } else if (merged.is_empty()) {
    RunAccount(0).print_advice(std::cout);
  } else {
    merged.print(std::cout);
    merged.print_reasons(std::cout);
  }
  return 0;
}

}  // namespace breakeven::cli
