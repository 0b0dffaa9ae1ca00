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
#include <optional>
#include <span>
#include <sstream>

namespace breakeven::device {
namespace {

namespace fs = std::filesystem;
using Folders = std::vector<fs::path>;

/// A wheel also has a module for the release before the build's own.
constexpr int built_release = BREAKEVEN_CUDA_MAJOR;

fs::path module_for(int release) {
  return system::module_path(release == built_release ? "cuda" : formatted("cuda-{}", release));
}

struct NvidiaLibrary {
  const char* name;
  int version;
  /// Its folder in the wheels for CUDA 12. Later ones share a folder.
  const char* wheel;
};

/// Each comes after those that it needs.
std::array<NvidiaLibrary, 5> nvidia_libraries(int release) {
  return {{{"cublasLt", release, "cublas"},
           {"cublas", release, "cublas"},
           {"nvJitLink", release, "nvjitlink"},
           {"cusparse", 12, "cusparse"},
           {"cusolver", release - 1, "cusolver"}}};
}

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
  for (const int release : {built_release, built_release - 1}) {
    if (std::error_code ignored; !fs::exists(module_for(release), ignored)) {
      continue;
    }
    std::vector<fs::path>& found = files.libraries[release];
    for (const NvidiaLibrary& library : nvidia_libraries(release)) {
      Folders folders = preferred;
      for (const fs::path& site : packages) {
        folders.push_back(site / "nvidia" / formatted("cu{}", release) / "lib");
        folders.push_back(site / "nvidia" / library.wheel / "lib");
      }
      std::ranges::copy(search_path, std::back_inserter(folders));
      if (fs::path file = first_with(folders, soname_of(library)); !file.empty()) {
        found.push_back(std::move(file));
      }
    }
  }
  return files;
}

void load_libraries(const std::vector<fs::path>& files) {
  for (const fs::path& file : files) {
    const std::string soname = file.filename();
    // Bound now, so that a symbol that an older neighbour lacks cannot end the process later.
    if (system::open_library(soname.c_str(), RTLD_LAZY | RTLD_NOLOAD) == nullptr &&
        system::open_library(file.c_str(), RTLD_NOW) == nullptr) {
      throw DeviceError(formatted("{}: {}", soname, dlerror()));
    }
  }
  dlerror();  // The program must not find our failed look-ups there.
}

}  // namespace

NvidiaFiles programs_nvidia_files() { return find_files({}); }

NvidiaFiles own_nvidia_files() {
  Folders beside_cublas;
  for (const std::string& name : system::loaded_libraries()) {
    if (const fs::path file = name; file.filename().string().starts_with("libcublas")) {
      beside_cublas.push_back(file.parent_path());
    }
  }
  return find_files(beside_cublas);
}

std::vector<std::string> words_for(const NvidiaFiles& files) {
  std::vector<std::string> words{files.driver};
  for (const auto& [release, libraries] : files.libraries) {
    words.push_back(std::to_string(release));
    words.insert(words.end(), libraries.begin(), libraries.end());
  }
  return words;
}

NvidiaFiles nvidia_files_from(std::span<const std::string> words) {
  NvidiaFiles files{words.front()};
  int release = 0;
  for (const std::string& word : words.subspan(1)) {
    if (word.starts_with('/')) {
      files.libraries[release].emplace_back(word);
    } else {
      release = std::stoi(word);
      files.libraries.try_emplace(release);
    }
  }
  return files;
}

void* load_cuda_entry(const NvidiaFiles& files, const char* entry) {
  start_driver();
  const int version = driver_version();
  std::optional<std::string> first_failure;
  int oldest = built_release;
  for (const bool is_whole : {true, false}) {
    for (const auto& [release, libraries] : files.libraries) {
      oldest = release;
      if (release > version / 1000 ||
          is_whole != (libraries.size() == nvidia_libraries(release).size())) {
        continue;
      }
      try {
        load_libraries(libraries);
        return system::load_entry(module_for(release), entry);
      } catch (const Error& error) {
        first_failure = first_failure.value_or(
            formatted("loading the back end for CUDA {}: {}", release, error.what()));
      }
    }
  }
  throw DeviceError(
      first_failure.value_or(formatted("the driver is for CUDA {}.{}, and this build needs {}",
                                       version / 1000, version % 1000 / 10, oldest)));
}

}  // namespace breakeven::device
