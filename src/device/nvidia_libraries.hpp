#pragma once

#include <filesystem>
#include <vector>

namespace breakeven::device {

/// The copies of NVIDIA's libraries that a program would choose, of those that it has.
struct NvidiaFiles {
  std::filesystem::path driver{};
  std::vector<std::filesystem::path> libraries{};
};

/// For another process to load. They do not depend on which of them this one has loaded so far.
NvidiaFiles programs_nvidia_files();

/// Loads the libraries. Throws DeviceError with the cause.
void load_nvidia_files(const NvidiaFiles& files);

/// Prepares for the CUDA module. It makes sure of the driver first, since cuBLAS and cuSOLVER take
/// a gigabyte of address space. Then it loads the copies of those that the program would choose,
/// where it has any: a process gets only one library of each name. Throws DeviceError with the
/// cause.
void load_nvidia_libraries();

}  // namespace breakeven::device
