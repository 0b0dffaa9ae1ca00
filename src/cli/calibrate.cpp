#include "basics/variables.hpp"
#include "calibration/progress.hpp"
#include "cli/commands.hpp"
#include "cli/launch.hpp"
#include "cli/measuring.hpp"

#include <nlohmann/json.hpp>

#include <sys/wait.h>

#include <fstream>
#include <iostream>

namespace breakeven::cli {
namespace {

/// Prints the report on each BLAS that the program measured. Returns what went wrong.
std::vector<std::string> calibrate_libraries(const CalibrateArguments& arguments) {
  const TemporaryFile census;
  setenv(census_variable, census.path().c_str(), 1);
  setenv(thorough_variable, arguments.thorough ? "1" : "", 1);
  const int status = run_with_dropin(arguments.program);
  const std::string& name = arguments.program.front();
  std::vector<std::string> problems;
  bool has_reports = false;
  std::ifstream lines(census.path());
  for (std::string line; std::getline(lines, line);) {
    const auto record = nlohmann::json::parse(line, nullptr, false);
    if (line.starts_with(load_failure_mark)) {
      problems.push_back("its core could not be loaded into " + name + ": " + line.substr(1));
    } else if (record.is_object()) {
      const std::string library = record.at("library");
      if (record.contains("report")) {
        std::cout << library << '\n' << record["report"].get<std::string>() << '\n';
        has_reports = true;
      }
      if (const std::string problem = record.value("problem", ""); !problem.empty()) {
        problems.push_back(std::string(library).append(": ").append(problem));
      }
    }
  }
  if (WIFSIGNALED(status)) {
    problems.push_back(name + " was ended by signal " + std::to_string(WTERMSIG(status)) +
                       " before every BLAS was measured");
  } else if (!has_reports && problems.empty()) {
    problems.push_back(name + (status == 0 ? " loaded no shared BLAS or LAPACK"
                                           : " failed before it loaded a BLAS or LAPACK"));
  }
  return problems;
}

}  // namespace

int calibrate(const CalibrateArguments& arguments) {
  const Options options = options_without_calibration();
  if (!arguments.program.empty()) {
    const std::vector<std::string> problems = calibrate_libraries(arguments);
    for (const std::string& problem : problems) {
      std::cerr << "breakeven: " << problem << '\n';
    }
    return problems.empty() ? 0 : 1;
  }
  Context ctx(options);
  {
    const calibration::Progress progress;
    ctx.calibrate({.thorough = arguments.thorough, .progress = progress.callback()});
  }
  const Report report = ctx.report();
  std::cout << report;
  if (!report.profile_problem.empty()) {
    throw ProfileError(report.profile_problem);
  }
  return 0;
}

}  // namespace breakeven::cli
