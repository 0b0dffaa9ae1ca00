#include "system/marks.hpp"

#include "basics/formatted.hpp"

#include <fcntl.h>

#include <limits>

namespace breakeven::system {

Marks::Marks(const Rank& rank)
    : rank_(rank), descriptor_(open("/dev/shm", O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {}

bool Marks::control(int command, short type, const std::string& topic, int local_number) const {
  const std::size_t hash = std::hash<std::string>()(formatted("{} {}", rank_.launcher_pid, topic));
  struct flock range {};
  range.l_type = type;
  range.l_whence = SEEK_SET;
  range.l_start = static_cast<off_t>(hash % (std::numeric_limits<off_t>::max() / 2)) + local_number;
  range.l_len = 1;
  return fcntl(descriptor_.get(), command, &range) == 0 && command == F_OFD_GETLK &&
         range.l_type != F_UNLCK;
}

void Marks::set(const std::string& topic) const {
  control(F_OFD_SETLK, F_RDLCK, topic, rank_.local_number);
}

void Marks::clear(const std::string& topic) const {
  control(F_OFD_SETLK, F_UNLCK, topic, rank_.local_number);
}

bool Marks::is_set_by(const std::string& topic, int local_number) const {
  return control(F_OFD_GETLK, F_WRLCK, topic, local_number);
}

}  // namespace breakeven::system
