#include "remote/address.hpp"

#include "basics/formatted.hpp"
#include "basics/hash.hpp"
#include "device/loader.hpp"
#include "device/nvidia_libraries.hpp"
#include "remote/messages.hpp"
#include "settings/variable_names.hpp"
#include "system/files.hpp"
#include "system/machine.hpp"
#include "system/module.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <span>

namespace breakeven::remote {
namespace {

namespace fs = std::filesystem;

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts,
                             [&](std::string_view start) { return text.starts_with(start); });
}

/// A BREAKEVEN_ variable that is no option is a back end's own.
bool selects_server(std::string_view setting) {
  return starts_with_any(setting, {"CUDA_VISIBLE_DEVICES=", "CUDA_DEVICE_ORDER=", "CUDA_MPS_"}) ||
         (setting.starts_with("BREAKEVEN_") && !setting.starts_with("BREAKEVEN_INTERNAL_") &&
          !is_option(setting.substr(0, setting.find('='))));
}

/// What one program sets for its own CUDA must not reach the calls of others, or lower the
/// precision of its own.
bool is_programs_own(std::string_view setting) {
  return starts_with_any(setting, {"LD_PRELOAD=", "LD_DEBUG", "BREAKEVEN_", "CUDA_", "CUBLAS",
                                   "CUSOLVER", "NVIDIA_", "OMP_P", "GOMP_", "KMP_"}) &&
         !setting.starts_with("CUDA_CACHE_");
}

/// A server cannot shed what it inherits of these, so it serves only programs that have the same.
void add_restraints(Hash& hash) {
  for (const auto resource : {RLIMIT_AS, RLIMIT_CPU, RLIMIT_DATA, RLIMIT_FSIZE, RLIMIT_NOFILE}) {
    constexpr rlim_t enough_files = 1024;
    rlimit limit{};
    getrlimit(resource, &limit);
    hash.add(std::uint64_t{resource == RLIMIT_NOFILE ? std::min(limit.rlim_max, enough_files)
                                                     : limit.rlim_max});
  }
  hash.add(static_cast<std::uint64_t>(getpriority(PRIO_PROCESS, 0)))
      .add(static_cast<std::uint64_t>(sched_getscheduler(0)));
}

/// A file that has been rebuilt is another.
void add_file(Hash& hash, const fs::path& file) {
  struct stat status {};
  stat(file.c_str(), &status);
  hash.add(std::uint64_t{status.st_ino})
      .add(static_cast<std::uint64_t>(status.st_mtim.tv_sec))
      .add(static_cast<std::uint64_t>(status.st_mtim.tv_nsec));
}

/// The scheduler is waiting to give the card to the next job.
bool is_in_scheduled_job() {
  return std::ranges::any_of(
      std::array{"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "SGE_TASK_ID", "FLUX_JOB_ID"},
      [](const char* name) { return std::getenv(name) != nullptr; });
}

}  // namespace

Address Address::of(const Options& options) {
  std::error_code ignored;
  const fs::path program = system::module_folder() / "breakeven-server";
  const fs::path backend =
      options.backend.has_parent_path() ? fs::absolute(options.backend, ignored) : options.backend;
  const device::NvidiaFiles files =
      device::is_cuda(backend) ? device::programs_nvidia_files() : device::NvidiaFiles{};
  Address address{.folder = runtime_folder(),
                  .name = {},
                  .command = {program, backend},
                  .environment = {},
                  .objection = device::objection_to(backend, files),
                  .idle_seconds = is_in_scheduled_job() ? 0 : options.idle_seconds};
  std::ranges::copy(device::words_for(files), std::back_inserter(address.command));
  Hash hash;
  hash.add(BREAKEVEN_PROTOCOL_NAME).add(backend.filename().string());
  // Any release of cuBLAS and cuSOLVER will do, but for the last bits of a result.
  for (const std::string& file :
       std::span(address.command).first(options.reproducible ? address.command.size() : 3)) {
    add_file(hash, file);
  }
  hash.add(Reach::of_this_process().confinement);
  add_restraints(hash);
  std::uint64_t settings = 0;  // Their order does not count.
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const bool selects = selects_server(*entry);
    settings += selects ? Hash().add(*entry).value() : 0;
    if (selects || !is_programs_own(*entry)) {
      address.environment.emplace_back(*entry);
    }
  }
  address.name = formatted("{:016x}", hash.add(settings).value());
  address.command.insert(address.command.begin() + 1, {address.folder, address.name});
  return address;
}

// After `su`, and in many batch jobs, the variable names another user's folder or none. TMPDIR is
// often a job's own, or on a network.
fs::path runtime_folder() {
  const fs::path given = system::environment("XDG_RUNTIME_DIR");
  struct stat status {};
  return given.is_absolute() && stat(given.c_str(), &status) == 0 && status.st_uid == geteuid()
             ? given / "breakeven"
             : fs::path(formatted("/tmp/breakeven-{}", geteuid()));
}

SocketFolder::SocketFolder(const fs::path& folder, bool may_create) {
  const auto refuse = [&](const std::string& cause) {
    throw DeviceError(
        formatted("the GPU server's folder {} cannot be used: {}", folder.string(), cause));
  };
  if (may_create && mkdir(folder.c_str(), S_IRWXU) != 0 && errno != EEXIST) {
    refuse(system::last_error());
  }
  folder_ =
      system::Descriptor(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  if (!folder_ && (may_create || errno != ENOENT)) {
    refuse(system::last_error());
  }
  if (struct stat status{};
      folder_ && fstat(folder_.get(), &status) == 0 &&
      (status.st_uid != geteuid() || (status.st_mode & (S_IRWXG | S_IRWXO)) != 0)) {
    refuse("another user owns it or may enter it; set XDG_RUNTIME_DIR to a folder of your own");
  }
}

std::string SocketFolder::path() const { return formatted("/proc/self/fd/{}/", folder_.get()); }

sockaddr_un SocketFolder::address_of(const std::string& name) const {
  sockaddr_un address{AF_UNIX, {}};
  (path() + name).copy(&address.sun_path[0], sizeof address.sun_path - 1);
  return address;
}

system::Descriptor SocketFolder::connect(const std::string& name) const {
  system::Descriptor socket(::socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  const sockaddr_un address = address_of(name);
  if (::connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    return {};
  }
  if (!own_peer(socket)) {
    throw DeviceError("another user's process stands in for the GPU server");
  }
  return socket;
}

std::vector<std::string> SocketFolder::names() const {
  std::vector<std::string> found;
  std::error_code ignored;
  for (fs::directory_iterator entry(path(), ignored), end; entry != end; entry.increment(ignored)) {
    found.push_back(entry->path().filename());
  }
  return found;
}

void SocketFolder::remove(const std::string& name) const {
  unlinkat(folder_.get(), name.c_str(), 0);
}

}  // namespace breakeven::remote
