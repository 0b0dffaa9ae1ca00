#include "system/mappings.hpp"

#include <unistd.h>

#include <fstream>
#include <sstream>

namespace breakeven::system {

std::vector<Mapping> mappings() {
  std::vector<Mapping> all;
  std::ifstream file("/proc/self/maps");
  std::istringstream fields;
  fields.imbue(std::locale::classic());
  for (std::string line; std::getline(file, line);) {
    Mapping& mapping = all.emplace_back();
    char dash = 0;
    std::string access;
    std::string offset;
    std::string device;
    std::string inode;
    fields.clear();
    fields.str(line);
    fields >> std::hex >> mapping.span.begin >> dash >> mapping.span.end >> access >> offset >>
        device >> inode >> std::ws;
    std::getline(fields, mapping.name);
    const std::string& name = mapping.name;
    mapping.is_private_memory = access.starts_with('r') && access.ends_with('p') && inode == "0" &&
                                (name.empty() || name == "[heap]" || name.starts_with("[anon:"));
  }
  return all;
}

std::uintptr_t page_bytes() { return static_cast<std::uintptr_t>(getpagesize()); }

}  // namespace breakeven::system
