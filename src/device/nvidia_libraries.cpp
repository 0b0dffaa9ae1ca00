#include "device/nvidia_libraries.hpp"

#include "basics/formatted.hpp"
#include "device/nvidia_driver.hpp"
#include "system/machine.hpp"
#include "system/module.hpp"

#include <breakeven/errors.hpp>

#include <dlfcn.h>
#include <sys/auxv.h>

#include <algorithm>
#include <array>
#include <span>
#include <sstream>

namespace breakeven::device {
namespace {

namespace fs = std::filesystem;
using Folders = std::vector<fs::path>;

constexpr int cuda_major = BREAKEVEN_CUDA_MAJOR;

struct NvidiaLibrary {
  const char* name;
  int version;
  /// Its folder in the wheels for CUDA 12. Later ones share a folder.
  const char* wheel;
};

/// Each comes after those that it needs.
constexpr std::array<NvidiaLibrary, 5> nvidia_libraries{{
    {"cublasLt", cuda_major, "cublas"},
    {"cublas", cuda_major, "cublas"},
    {"nvJitLink", cuda_major, "nvjitlink"},
    {"cusparse", 12, "cusparse"},
    {"cusolver", cuda_major - 1, "cusolver"},
}};

/// Where a Python program's packages are.
Folders package_folders(const std::vector<std::string>& loaded) {
  Folders folders;
  std::error_code ignored;
  if (fs::read_symlink("/proc/self/exe", ignored).filename().string().starts_with("python")) {
    std::istringstream list(system::environment("PYTHONPATH"));
    for (std::string folder; std::getline(list, folder, ':');) {
      folders.emplace_back(folder);
    }
    // The name that it was started by is in its virtual environment, unlike the file behind that.
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const fs::path started = reinterpret_cast<const char*>(getauxval(AT_EXECFN));
    for (const auto& entry : fs::directory_iterator(started.parent_path() / "../lib", ignored)) {
      if (entry.path().filename().string().starts_with("python")) {
        folders.push_back(entry.path() / "site-packages");
      }
    }
  }
  for (const std::string& file : loaded) {
    constexpr std::string_view ending = "-packages/";  // Of site-packages and dist-packages.
    if (const std::size_t found = file.rfind(ending); found != std::string::npos) {
      folders.emplace_back(file.substr(0, found + ending.size()));
    }
  }
  // Nothing is loaded from wherever the program happens to be.
  std::erase_if(folders, [](const fs::path& folder) { return folder.empty(); });
  folders.erase(std::unique(folders.begin(), folders.end()), folders.end());
  return folders;
}

/// Where the program itself looks for a library: its run path, LD_LIBRARY_PATH and the system's.
Folders program_search_path() {
  void* program = system::open_library(nullptr, RTLD_LAZY);
  Dl_serinfo size{};
  dlinfo(program, RTLD_DI_SERINFOSIZE, &size);
  std::vector<Dl_serinfo> room(size.dls_size / sizeof size + 1, size);
  dlinfo(program, RTLD_DI_SERINFO, room.data());
  Folders folders;
  for (const Dl_serpath& path : std::span(&room.front().dls_serpath[0], size.dls_cnt)) {
    folders.emplace_back(path.dls_name);
  }
  return folders;
}

fs::path first_with(const Folders& folders, const std::string& soname) {
  for (const fs::path& folder : folders) {
    if (std::error_code ignored; fs::exists(folder / soname, ignored)) {
      return fs::absolute(folder / soname, ignored);
    }
  }
  return {};
}

std::string soname_of(const NvidiaLibrary& library) {
  return formatted("lib{}.so.{}", library.name, library.version);
}

/// It leaves out those that the program has no copy of, for the module's own search to find.
NvidiaFiles find_files(const Folders& preferred) {
  const Folders packages = package_folders(system::loaded_libraries());
  const Folders search_path = program_search_path();
  NvidiaFiles files{first_with(search_path, driver_soname)};
  for (const NvidiaLibrary& library : nvidia_libraries) {
    Folders folders = preferred;
    for (const fs::path& site : packages) {
      folders.push_back(site / "nvidia" / formatted("cu{}", cuda_major) / "lib");
      folders.push_back(site / "nvidia" / library.wheel / "lib");
    }
    std::ranges::copy(search_path, std::back_inserter(folders));
    if (fs::path file = first_with(folders, soname_of(library)); !file.empty()) {
      files.libraries.push_back(std::move(file));
    }
  }
  return files;
}

}  // namespace

NvidiaFiles programs_nvidia_files() { return find_files({}); }

void load_nvidia_files(const NvidiaFiles& files) {
  for (const fs::path& file : files.libraries) {
    const std::string soname = file.filename();
    // Bound now, so that a symbol that an older neighbour lacks cannot end the process later.
    if (system::open_library(soname.c_str(), RTLD_LAZY | RTLD_NOLOAD) == nullptr &&
        system::open_library(file.c_str(), RTLD_NOW) == nullptr) {
      throw DeviceError(formatted("loading {}: {}", soname, dlerror()));
    }
  }
  dlerror();  // The program must not find our failed look-ups there.
}

void load_nvidia_libraries() {
  start_driver();
  Folders beside_cublas;
  for (const std::string& name : system::loaded_libraries()) {
    if (const fs::path file = name; file.filename().string().starts_with("libcublas")) {
      beside_cublas.push_back(file.parent_path());
    }
  }
  load_nvidia_files(find_files(beside_cublas));
}

}  // namespace breakeven::device
