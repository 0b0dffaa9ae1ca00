#include "dropin/census_calibration.hpp"

#include "basics/formatted.hpp"
#include "basics/variables.hpp"
#include "calibration/profile_json.hpp"
#include "calibration/progress.hpp"
#include "dropin/routers.hpp"
#include "report/assembly.hpp"
#include "system/descriptor.hpp"
#include "system/machine.hpp"

#include <nlohmann/json.hpp>

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/file.h>

#include <fstream>
#include <sstream>

namespace breakeven::dropin {
namespace {

std::string path_of(const LibraryId& library) {
  link_map* object = nullptr;
  dlinfo(library.handle, RTLD_DI_LINKMAP, static_cast<void*>(&object));
  std::error_code ignored;
  return std::filesystem::absolute(object->l_name, ignored);
}

std::vector<Family> families_of(const host::Blas& blas, bool thorough) {
  std::vector<Family> families;
  for (const Family family : all_families()) {
    const RoutineSpec& spec = describe(family.routine);
    if (spec.exports == Exports::none) {
      continue;  // Only the C++ API has these.
    }
    const bool is_common = family.scalar == ScalarType::d || spec.pipeline == Pipeline::product;
    if ((is_common || thorough) && blas.supports(square_call(family, 1))) {
      families.push_back(family);
    }
  }
  return families;
}

bool is_listed(const std::string& file, const std::string& key) {
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    if (const auto record = nlohmann::json::parse(line, nullptr, false);
        record.contains("key") && record["key"] == key) {
      return true;
    }
  }
  return false;
}

/// False, with nothing done, if the same BLAS is listed already, perhaps under another of its
/// files.
bool measure(const LibraryId& library, const std::string& file, nlohmann::ordered_json& record) {
  engine::Router& router = routers().of(library);
  const host::Blas& blas = *router.host().blas;
  const calibration::Progress progress;
  engine::CalibrationRequest request =
      engine::request_for({.thorough = !system::environment(thorough_variable).empty(),
                           .progress = progress.callback()});
  request.families = families_of(blas, request.thorough);
  request.uses_device = routers().mode({}) != Mode::cpu;
  record["key"] = formatted("{} {} {}", blas.name(), blas.threads(), request.families.size());
  if (is_listed(file, record["key"])) {
    return false;
  }
  router.calibrate(request);
  const Report report =
      report::report_on(router, request.uses_device ? Mode::automatic : Mode::cpu);
  record["report"] = (std::ostringstream() << report).str();
  record["problem"] = report.profile_problem;
  return true;
}

}  // namespace

void calibrate_for_census(std::span<const LibraryId> libraries) noexcept {
  const std::string file = system::environment(census_variable);
  const system::Descriptor census(open(file.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  if (!census) {
    return;  // The command has ended, and this process has outlived it.
  }
  flock(census.get(), LOCK_EX);  // The program's processes take turns.
  for (const LibraryId& library : libraries) {
    nlohmann::ordered_json record{{"library", path_of(library)}};
    try {
      if (!measure(library, file, record)) {
        continue;
      }
    } catch (const std::exception& error) {
      record["problem"] = error.what();
    }
    static_cast<void>(census.write(calibration::dump(record, -1) + "\n"));
  }
}

}  // namespace breakeven::dropin
