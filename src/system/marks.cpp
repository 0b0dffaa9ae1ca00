#include "system/marks.hpp"

#include "basics/formatted.hpp"

#include <fcntl.h>

#include <limits>

namespace breakeven::system {

Marks::Marks(const Rank& rank)
    : rank_(rank), descriptor_(open("/dev/shm", O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {}

bool Marks::control(int command, short type, const std::string& topic, int first, int count) const {
  const std::size_t hash = std::hash<std::string>()(formatted("{} {}", rank_.launcher_pid, topic));
  struct flock range {};
  range.l_type = type;
  range.l_whence = SEEK_SET;
  range.l_start = static_cast<off_t>(hash % (std::numeric_limits<off_t>::max() / 2)) + first;
  range.l_len = count;
  return fcntl(descriptor_.get(), command, &range) == 0 && command == F_OFD_GETLK &&
         range.l_type != F_UNLCK;
}

void Marks::set(const std::string& topic) const {
  control(F_OFD_SETLK, F_RDLCK, topic, rank_.local_number, 1);
}

void Marks::clear(const std::string& topic) const {
  control(F_OFD_SETLK, F_UNLCK, topic, rank_.local_number, 1);
}

bool Marks::is_set_by(const std::string& topic, int local_number) const {
  return control(F_OFD_GETLK, F_WRLCK, topic, local_number, 1);
}

}  // namespace breakeven::system
