#include "cli/time_spent.hpp"

#include "basics/formatted.hpp"
#include "basics/units.hpp"
#include "cli/trace_reader.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>
#include <sstream>

namespace breakeven::cli {
namespace {

/// A call that both sides worked on counts as the GPU's.
struct Spent {
  double calls = 0;
  double cpu_seconds = 0;
  double gpu_seconds = 0;

  [[nodiscard]] double seconds() const { return cpu_seconds + gpu_seconds; }

  void add(const Spent& other) {
    calls += other.calls;
    cpu_seconds += other.cpu_seconds;
    gpu_seconds += other.gpu_seconds;
  }
};

using Ledger = std::map<std::string, Spent>;

/// A trace's reason in a Decision's own words; or as it is, if a later release wrote it.
std::string in_words(const std::string& reason) {
  for (int value = 0; value <= static_cast<int>(Reason::resident); ++value) {
    if (const Decision decision{.reason = static_cast<Reason>(value)};
        to_string(decision.reason) == reason) {
      std::ostringstream text;
      text << decision;
      return text.str().substr(text.str().find(' ') + 1);
    }
  }
  std::string words = reason;
  std::ranges::replace(words, '_', ' ');
  return words;
}

struct Accounts {
  Spent all;
  Ledger routines;
  Ledger shapes;
  Ledger reasons;
  Ledger ranks;

  void add(const nlohmann::json& line) {
    const bool on_cpu = line.at("side") == "cpu";
    Spent spent{line.value("calls", 1.0)};
    (on_cpu ? spent.cpu_seconds : spent.gpu_seconds) = line.at("seconds").get<double>();
    const auto routine = line.at("op").get<std::string>();
    all.add(spent);
    routines[routine].add(spent);
    std::string shape = routine;
    for (const char* size : {"m", "n", "k", "batch"}) {
      if (line.contains(size)) {
        shape += formatted(" {}={}", size, line[size].get<std::int64_t>());
      }
    }
    shapes[shape].add(spent);
    if (on_cpu && line.contains("reason")) {
      reasons[line.value("redone", false) ? "redone after " + line.value("redo", "a failure")
                                          : line["reason"].get<std::string>()]
          .add(spent);
    }
    if (line.contains("rank")) {
      ranks[formatted("rank {}", line["rank"].get<int>())].add(spent);
    }
  }
};

/// The costliest entries, as bars in proportion to `total_seconds`.
Markup bars_of(const char* title, const Ledger& ledger, double total_seconds) {
  constexpr std::size_t most_rows = 10;
  Markup figure;
  if (ledger.empty()) {
    return figure;
  }
  std::vector<std::pair<std::string, Spent>> rows(ledger.begin(), ledger.end());
  std::ranges::sort(rows, {},
                    [](const auto& row) { return std::pair(-row.second.seconds(), row.first); });
  if (rows.size() > most_rows) {
    Spent rest;
    for (std::size_t i = most_rows - 1; i < rows.size(); ++i) {
      rest.add(rows[i].second);
    }
    rows[most_rows - 1] = {formatted("{} others", rows.size() - most_rows + 1), rest};
    rows.resize(most_rows);
  }
  const auto percent = [&](double seconds) {
    return total_seconds > 0 ? 100 * seconds / total_seconds : 0;
  };
  figure.add(R"(<figure><figcaption>{}</figcaption><ul class="bars">)", title);
  for (const auto& [name, spent] : rows) {
    figure.add("<li><span>{}</span><small>{:.0f} {}, {}, {:.0f}%</small>", name, spent.calls,
               spent.calls == 1 ? "call" : "calls", format_seconds(spent.seconds()),
               percent(spent.seconds()));
    figure.add(R"(<div><i class="cpu" style="width:{:.2f}%" title="CPU: {}"></i>)",
               percent(spent.cpu_seconds), format_seconds(spent.cpu_seconds));
    figure.add(R"(<i class="gpu" style="width:{:.2f}%" title="GPU: {}"></i></div></li>)",
               percent(spent.gpu_seconds), format_seconds(spent.gpu_seconds));
  }
  return figure.add("</ul></figure>\n");
}

}  // namespace

Markup time_section(const std::vector<std::string>& trace_files, BlasUse& use) {
  Accounts accounts;
  const int torn = read_traces(trace_files, [&](const nlohmann::json& line) {
    accounts.add(line);
    use.add(line);
  });
  const Spent& all = accounts.all;
  Markup section;
  section.add(R"(<section id="time"><h2>Where the time went</h2><p>)");
  if (accounts.routines.empty()) {
    return section.add("The trace holds no calls.</p></section>\n");
  }
  section.add("{:.0f} traced {} took {}: {} on the CPU and {} with the GPU.", all.calls,
              all.calls == 1 ? "call" : "calls", format_seconds(all.seconds()),
              format_seconds(all.cpu_seconds), format_seconds(all.gpu_seconds));
  section.add(" Threads and ranks are added up, and the time between calls is not traced.");
  if (torn > 0) {
    section.add(" Records that were cut short and left out: {}.", torn);
  }
  Ledger reasons;
  for (const auto& [reason, spent] : accounts.reasons) {
    reasons[in_words(reason)].add(spent);
  }
  section.add(R"(</p><ul class="legend"><li><i class="box cpu"></i>CPU</li>)"
              R"(<li><i class="box gpu"></i>GPU</li></ul>)");
  return section.add(R"(<div class="figures"><div>{}{}</div><div>{}{}</div></div></section>)",
                     bars_of("By routine", accounts.routines, all.seconds()),
                     bars_of("Why calls ran on the CPU", reasons, all.seconds()),
                     bars_of("By shape", accounts.shapes, all.seconds()),
                     bars_of("By rank", accounts.ranks, all.seconds()));
}

}  // namespace breakeven::cli
