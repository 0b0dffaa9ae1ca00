#include "cli/commands.hpp"
#include "cli/measuring.hpp"
#include "cli/output_file.hpp"
#include "cli/profile_choice.hpp"
#include "cli/time_spent.hpp"
#include "remote/visits.hpp"
#include "report/page/sections.hpp"

#include <fstream>
#include <iostream>

namespace breakeven::cli {
namespace {

/// Of the device as it is now, not as it was when it was measured.
Report report_of_this_machine(bool& has_device) {
  Context ctx(options_without_calibration());
  has_device = ctx.start_device();
  if (Options::from_environment().calibrate != Calibrate::never) {
    calibrate_missing(ctx, {});
  }
  Report report = ctx.report();
  report.server = remote::server_prospects(ctx.options());
  return report;
}

/// Profiles and traces are JSON, which a page never is. `--html trace.*` is an easy slip.
void refuse_to_overwrite_data(const std::filesystem::path& page) {
  if (std::error_code error; !is_regular_file(page, error) || is_standard_output(page)) {
    return;
  }
  std::ifstream in(page);
  std::string start(256, ' ');
  in.read(start.data(), std::ssize(start));
  const std::size_t first = start.find_first_not_of(" \t\r\n\xEF\xBB\xBF");
  if (first != std::string::npos && start[first] == '{') {
    throw InvalidArgument("--html would overwrite " + page.string() +
                          ", which looks like a profile or a trace");
  }
}

void refuse_to_overwrite(const std::string& page, const std::filesystem::path& input) {
  if (std::error_code error; std::filesystem::equivalent(page, input, error)) {
    throw InvalidArgument("--html would overwrite " + input.string() +
                          ", which the report is made from");
  }
}

}  // namespace

int report(const ReportArguments& arguments) {
  if (arguments.json && is_standard_output(arguments.html)) {
    throw InvalidArgument("--json and --html cannot both go to the standard output");
  }
  const std::vector<std::string>& traces = arguments.subject.traces;
  // The traces come first, so that a bad one does not waste a calibration.
  refuse_to_overwrite_data(arguments.html);
  for (const std::string& trace : traces) {
    refuse_to_overwrite(arguments.html, trace);
  }
  const bool charts_time = !traces.empty() && !arguments.html.empty();
  BlasUse use = charts_time ? BlasUse() : blas_use_of(traces);  // A pipe can be read only once.
  const Markup time = charts_time ? time_section(traces, use) : Markup();
  bool has_device = true;
  const Report report =
      report_on(arguments.subject, use, [&] { return report_of_this_machine(has_device); });
  if (!arguments.html.empty()) {
    refuse_to_overwrite(arguments.html, report.profile_file);
    write_output(arguments.html, report::page_of(report, time));
  }
  if (arguments.json) {
    std::cout << report.to_json() << '\n';
  } else if (!is_standard_output(arguments.html)) {
    std::cout << report;
  }
  if (arguments.require_gpu && !(has_device && report.device)) {
    throw DeviceError("no GPU is in use: " + report.unused.at(0).reason);
  }
  return 0;
}

}  // namespace breakeven::cli
