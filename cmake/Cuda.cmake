# Finds the CUDA toolkit, and enables the language for our own kernels. Sets BREAKEVEN_HAS_CUDA.
if(BREAKEVEN_CUDA)
  find_package(CUDAToolkit 12 QUIET)
endif()
if(BREAKEVEN_CUDA AND SKBUILD AND NOT TARGET CUDA::toolkit)
  include(${CMAKE_CURRENT_LIST_DIR}/CudaWheels.cmake)
endif()
if(NOT (BREAKEVEN_CUDA AND TARGET CUDA::cusolver AND CUDAToolkit_NVCC_EXECUTABLE))
  set(BREAKEVEN_HAS_CUDA OFF)
  message(STATUS "breakeven: no CUDA toolkit (12 or later) is in use, so this build is CPU-only")
  return()
endif()
set(BREAKEVEN_HAS_CUDA ON)
message(STATUS "breakeven: building the GPU back end with CUDA ${CUDAToolkit_VERSION}")

if(NOT CMAKE_CUDA_COMPILER)
  set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
endif()
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES all-major)  # Code for x.0 runs on every x.y.
endif()
# The kernels' host code is a few calls of the C interface, which a newer compiler cannot get wrong.
string(APPEND CMAKE_CUDA_FLAGS_INIT " -allow-unsupported-compiler -Wno-deprecated-gpu-targets")
enable_language(CUDA)
set(CMAKE_CUDA_STANDARD 17)

# The back end names its own libraries. Otherwise the folder of the driver's stub would reach its run
# path.
set(CMAKE_CUDA_RUNTIME_LIBRARY None)
set(CMAKE_CUDA_IMPLICIT_LINK_LIBRARIES "")
set(CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES "")
