// Tells `breakeven calibrate -- PROGRAM` which libraries the program loaded.
#include "dropin/objects.hpp"
#include "dropin/variables.hpp"

#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace breakeven::dropin {
namespace {

[[gnu::destructor]] void write_census() {
  const char* file = std::getenv(census_variable);
  if (file == nullptr) {
    return;
  }
  std::ofstream out(file, std::ios::app);
  const std::vector<LoadedObject> objects = loaded_objects();
  for (const LoadedObject& object : objects) {
    for (std::size_t naming = 0; naming < host::namings.size() && !object.path.empty(); ++naming) {
      const auto defines = [&](const char* name) {
        return object.defines(host::namings[naming].fortran(name).c_str());
      };
      std::error_code ignored;
      if (defines("dgemm") || defines("dgetrf")) {
        out << naming << ' ' << std::filesystem::absolute(object.path, ignored).string() << '\n'
            << std::flush;
      }
    }
  }
}

}  // namespace
}  // namespace breakeven::dropin
