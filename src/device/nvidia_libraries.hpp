#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace breakeven::device {

/// The copies of NVIDIA's libraries that a program would choose, of those that it has.
struct NvidiaFiles {
  std::filesystem::path driver{};
  /// For each major release of CUDA that this build has a module for, newest first.
  std::map<int, std::vector<std::filesystem::path>, std::greater<>> libraries{};
};

/// For another process to load. They do not depend on which of them this one has loaded so far.
NvidiaFiles programs_nvidia_files();

/// For this process, which gets only one library of each name, so any that it has loaded come
/// first.
NvidiaFiles own_nvidia_files();

/// As a command's arguments, and back. The first is the driver.
std::vector<std::string> words_for(const NvidiaFiles& files);
NvidiaFiles nvidia_files_from(std::span<const std::string> words);

/// Loads a CUDA module that suits the driver, with its libraries, and returns the address of
/// `entry` in it. A release whose libraries are all among `files` is tried first. It makes sure of
/// the driver beforehand, since cuBLAS and cuSOLVER take a gigabyte of address space. Throws
/// DeviceError with the cause.
void* load_cuda_entry(const NvidiaFiles& files, const char* entry);

}  // namespace breakeven::device
