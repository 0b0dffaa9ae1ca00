// Maps of which side wins, by shape.
#include "basics/formatted.hpp"
#include "report/page/sections.hpp"

#include <algorithm>
#include <array>
#include <sstream>

namespace breakeven::report {
namespace {

/// A routine over two of its sizes.
struct Slice {
  const char* routine;
  const char* across;
  const char* down;
  bool is_product;
};

constexpr std::array<Slice, 4> slices{{{"dgemm", "m = n", "k", true},
                                       {"sgemm", "m = n", "k", true},
                                       {"dsolve_lu", "n", "right-hand sides", false},
                                       {"dsolve_cholesky", "n", "right-hand sides", false}}};

void add_cell(Markup& table, const Decision& decision, const std::string& shape) {
  std::ostringstream verdict;
  verdict << shape << ": " << decision;
  if (decision.reason != Reason::faster || !decision.predicted_cpu || !decision.predicted_gpu) {
    table.add(R"(<td class="neither" title="{}">{}</td>)", verdict.str(),
              decision.reason == Reason::too_close ? "≈" : "–");
    return;
  }
  const double ratio = *decision.predicted_cpu / *decision.predicted_gpu;
  const double lead = std::max(ratio, 1 / ratio);
  table.add(R"(<td class="{} {}" title="{}">{}</td>)", to_string(decision.side),
            lead < 2    ? "slightly"
            : lead < 10 ? "clearly"
                        : "far",
            verdict.str(), lead < 999.5 ? formatted("{:.{}f}", lead, lead < 9.95 ? 1 : 0) : ">1K");
}

Markup map_of(const Report& report, const Slice& slice) {
  constexpr std::int64_t least = 16;
  constexpr std::int64_t most = 16384;
  Markup table;
  table.add(R"(<figure><figcaption>{} <small>{} across, {} up</small></figcaption>)", slice.routine,
            slice.across, slice.down);
  table.add(R"(<table class="map">)");
  for (std::int64_t k = most; k >= 1; k /= 4) {
    table.add(R"(<tr><th scope="row">{}</th>)", short_count(static_cast<double>(k)));
    for (std::int64_t n = least; n <= most; n *= 2) {
      add_cell(table, report.explain({slice.routine, slice.is_product ? n : 0, n, k}).decision,
               formatted("{} = {}, {} = {}", slice.across, n, slice.down, k));
    }
    table.add("</tr>\n");
  }
  table.add("<tr><th></th>");
  for (std::int64_t n = least; n <= most; n *= 2) {
    table.add(R"(<th scope="col">{}</th>)", short_count(static_cast<double>(n)));
  }
  return table.add("</tr></table></figure>\n");
}

}  // namespace

Markup sides_section(const Report& report) {
  // The map is of which side is faster, whatever the settings would force.
  Report unforced = report;
  unforced.options.mode = Mode::automatic;
  unforced.options.routines.clear();
  const std::vector<Crossover> measured = report.crossovers();
  Markup maps;
  for (const Slice& slice : slices) {
    if (std::ranges::count(measured, slice.routine, &Crossover::routine) > 0) {
      maps.add("{}", map_of(unforced, slice));
    }
  }
  Markup section;
  section.add(R"(<section id="sides"><h2>Which side wins</h2>)");
  if (maps.empty()) {
    return section.add("<p>{}</p></section>\n",
                       report.device ? "Neither gemm nor solve has been measured on both sides yet."
                                     : "No GPU is in use, so every call runs on the CPU.");
  }
  return section.add(
      "<p>How many times faster the winner is predicted to be, transfers included, once the GPU "
      "has started.</p>"
      R"(<ul class="legend"><li><i class="box cpu"></i>CPU</li><li><i class="box gpu"></i>GPU</li>)"
      "<li>≈ too close to call, so the CPU</li><li>– does not fit the GPU</li></ul>"
      R"(<div class="figures">{}</div></section>)",
      maps);
}

}  // namespace breakeven::report
