// The measured curves: each routine's rates, and the link's.
#include "basics/formatted.hpp"
#include "basics/units.hpp"
#include "policy/curve.hpp"
#include "policy/shapes.hpp"
#include "report/page/chart.hpp"
#include "report/page/sections.hpp"

#include <algorithm>

namespace breakeven::report {
namespace {

std::vector<Point> rates_by_size(const Curves& curves, Family family) {
  std::vector<Point> points;
  if (const auto found = curves.find(family.name()); found != curves.end()) {
    for (const Sample& sample : found->second) {
      points.push_back({static_cast<double>(call_with_flops(family, {}, sample.work).n),
                        rate(sample) / 1e9, sample.spread});
    }
  }
  return points;
}

std::vector<Point> rates_by_bytes(const Curve& curve) {
  std::vector<Point> points;
  for (const Sample& sample : curve) {
    points.push_back({sample.work, rate(sample) / 1e9, sample.spread});
  }
  return points;
}

Markup routine_chart(const Report& report, Family family,
                     const std::vector<Crossover>& crossovers) {
  Chart chart{family.name(), "", "n", "GFLOP/s"};
  if (const auto found = std::ranges::find(crossovers, family.name(), &Crossover::routine);
      found != crossovers.end()) {
    chart.note = found->size ? formatted("the GPU is faster from n = {}", *found->size)
                             : "the GPU is never faster";
  }
  chart.series = {{"CPU BLAS", "cpu", rates_by_size(report.host.blas, family)},
                  {"CPU Eigen", "cpu dashed", rates_by_size(report.host.eigen, family)}};
  if (report.device) {
    chart.series.push_back({"GPU call", "gpu", rates_by_size(report.device->calls, family)});
    chart.series.push_back(
        {"GPU kernel", "gpu dashed", rates_by_size(report.device->kernels, family)});
  }
  return draw(std::move(chart));
}

Markup bandwidth_chart(const char* title, const Bandwidth& way) {
  return draw({title,
               "",
               "bytes",
               "GB/s",
               false,
               {{"pinned", "gpu", rates_by_bytes(way.pinned)},
                {"staged", "staged", rates_by_bytes(way.staged)},
                {"plain pageable", "plain dashed", rates_by_bytes(way.pageable)}}});
}

}  // namespace

Markup rates_section(const Report& report) {
  constexpr std::array<std::string_view, 4> basic{"dgemm", "sgemm", "dsolve_lu", "dsolve_cholesky"};
  const std::vector<Crossover> crossovers = report.crossovers();
  Markup first;
  for (const std::string_view name : basic) {
    first.add("{}", routine_chart(report, find_family(name), crossovers));
  }
  Markup others;
  for (const Family family : all_families()) {
    if (std::ranges::count(basic, family.name()) == 0) {
      others.add("{}", routine_chart(report, family, crossovers));
    }
  }
  Markup section;
  section.add(R"(<section id="rates"><h2>Rates</h2>)");
  if (first.empty() && others.empty()) {
    return section.add(
        "<p>Nothing has been measured yet. Run <code>breakeven calibrate</code>.</p>"
        "</section>\n");
  }
  section.add(R"(<p>Measured on square problems.{}</p><div class="figures">{}</div>)",
              report.device ? " A GPU call includes its transfers, from pageable memory." : "",
              first);
  if (!others.empty()) {
    section.add(
        R"(<details><summary>Other routines</summary><div class="figures">{}</div></details>)",
        others);
  }
  return section.add("</section>\n");
}

Markup link_section(const Report& report) {
  Markup section;
  if (!report.device || report.device->link.upload.staged.empty()) {
    return section;
  }
  const LinkProfile& link = report.device->link;
  section.add(R"(<section id="link"><h2>Link</h2>)");
  section.add(
      "<p>Staged is pageable memory through breakeven's runtime, and plain pageable the same "
      "memory left to the driver. With both directions at once, each carries {} GB/s pinned and {} "
      "staged. A small round trip takes {}.</p>",
      rounded(rate(fastest(link.pinned_duplex)) / 1e9),
      rounded(rate(fastest(link.staged_duplex)) / 1e9), format_seconds(link.round_trip_seconds));
  return section.add(R"(<div class="figures">{}{}</div></section>)",
                     bandwidth_chart("Host to device", link.upload),
                     bandwidth_chart("Device to host", link.download));
}

}  // namespace breakeven::report
