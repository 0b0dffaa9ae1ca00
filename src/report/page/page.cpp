// The page's frame: the machine, the advice, and the order of the sections.
#include "basics/formatted.hpp"
#include "basics/units.hpp"
#include "report/page/sections.hpp"
#include "report/page/style.hpp"

#include <breakeven/context.hpp>

#include <algorithm>

namespace breakeven::report {
namespace {

/// The policy has the browser enforce that the page runs nothing and fetches nothing.
constexpr const char* page_head = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>breakeven report</title>
)";

Markup machine_section(const Report& report) {
  Markup list;
  const auto entry = [&](std::string_view term, const std::string& text) {
    list.add("<dt>{}</dt><dd>{}</dd>\n", term, text);
  };
  const HostIdentity& host = report.host.identity;
  entry("CPU", formatted("{}, {}", host.cpu, counted(host.cores, "usable core")));
  entry("BLAS", host.blas_threads > 0
                    ? formatted("{}, {}", host.blas, counted(host.blas_threads, "thread"))
                    : host.blas);
  const auto add_device = [&](const DeviceProfile& device) {
    entry("GPU", formatted("{}{}, {}, {}{}{}", device.name, device.simulated ? " (simulated)" : "",
                           format_bytes(static_cast<double>(device.memory_bytes)), device.driver,
                           device.connection.empty() ? "" : ", ", device.connection));
  };
  if (report.device) {
    add_device(*report.device);
  }
  std::ranges::for_each(report.other_devices, add_device);
  for (const UnusedDevice& unused : report.unused) {
    entry("GPU", formatted("{}{}not in use: {}", unused.name, unused.name.empty() ? "" : " is ",
                           unused.reason));
  }
  if (report.device && report.device->start_up_seconds > 0) {
    entry("Start-up", format_seconds(report.device->start_up_seconds) +
                          ", once for each server or C++ program");
  }
  if (!report.server.empty()) {
    entry("Server", report.server);
  }
  if (!report.keeping.empty()) {
    entry("Keeping operands", report.keeping);
  }
  entry("Mode", std::string(to_string(report.options.mode)));
  if (!report.profile_problem.empty() || !report.profile_file.empty()) {
    entry("Profile",
          report.profile_problem.empty() ? report.profile_file.string() : report.profile_problem);
  }
  return Markup().add("<h1>breakeven report <small>{}</small></h1>\n<dl>{}</dl>", version(), list);
}

Markup advice_section(const Report& report) {
  Markup section;
  if (report.advice.empty()) {
    return section;
  }
  section.add(R"(<section id="advice"><h2>Advice</h2>)");
  for (const Advice& advice : report.advice) {
    section.add(R"(<div class="advice"><p>{}</p><p>{}</p></div>)", advice.evidence, advice.remedy);
  }
  return section.add("</section>");
}

}  // namespace

std::string page_of(const Report& report, const Markup& time) {
  Markup body;
  body.add("{}\n{}\n{}\n{}\n{}\n{}\n", machine_section(report), advice_section(report), time,
           sides_section(report), rates_section(report), link_section(report));
  return formatted("{}<style>{}</style>\n</head>\n<body>\n{}</body>\n</html>\n", page_head,
                   page_style, body.html());
}

}  // namespace breakeven::report
