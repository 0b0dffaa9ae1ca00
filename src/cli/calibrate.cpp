#include "cli/commands.hpp"
#include "cli/launch.hpp"
#include "cli/progress.hpp"
#include "dropin/bridge.hpp"
#include "dropin/variables.hpp"

#include <dlfcn.h>

#include <fstream>
#include <iostream>
#include <set>

namespace breakeven::cli {
namespace {

void require_saved(const Report& report) {
  if (!report.profile_problem.empty()) {
    throw ProfileError(report.profile_problem);
  }
}

/// Each BLAS that the program loads: its naming and its file.
std::set<std::pair<std::size_t, std::string>> libraries_of(const Command& program) {
  const TemporaryFile census;
  setenv(dropin::census_variable, census.path().c_str(), 1);
  const int status = run_with_dropin(program);
  std::set<std::pair<std::size_t, std::string>> libraries;
  std::ifstream lines(census.path());
  std::size_t naming = 0;
  for (std::string path; lines >> naming && std::getline(lines.ignore(), path);) {
    libraries.emplace(naming, path);
  }
  if (libraries.empty()) {
    throw Error(program.front() + (status == 0 ? " loaded no shared BLAS or LAPACK"
                                               : " failed before it loaded a BLAS or LAPACK"));
  }
  return libraries;
}

void calibrate_libraries(const CalibrateArguments& arguments) {
  for (const auto& [naming, path] : libraries_of(arguments.program)) {
    void* handle = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (handle == nullptr) {
      throw Error(dlerror());
    }
    Report report;
    {
      const Progress progress;
      breakeven_calibrate_library({handle, naming},
                                  {.thorough = arguments.thorough, .progress = progress.callback()},
                                  report);
    }
    std::cout << path << '\n' << report << '\n';
    require_saved(report);
  }
}

}  // namespace

int calibrate(const CalibrateArguments& arguments) {
  const Options options = options_without_calibration();
  if (!arguments.program.empty()) {
    calibrate_libraries(arguments);
    return 0;
  }
  Context ctx(options);
  {
    const Progress progress;
    ctx.calibrate({.thorough = arguments.thorough, .progress = progress.callback()});
  }
  const Report report = ctx.report();
  std::cout << report;
  require_saved(report);
  return 0;
}

}  // namespace breakeven::cli
