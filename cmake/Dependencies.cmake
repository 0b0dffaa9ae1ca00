# Finds what the library is built from, and fetches the header-only libraries that the system lacks.
# Whatever is still missing is named at the end, all at once.
set(missing "")

# breakeven_headers(<package> <least version> <target> <folder of headers> <Debian's package>
#                   <url> <sha256>)
function(breakeven_headers package version target headers debian url sha256)
  # Eigen's own check takes a later major release for an unsuitable one.
  find_package(${package} QUIET NO_MODULE)
  if(${package}_FOUND AND ${package}_VERSION VERSION_GREATER_EQUAL version)
    return()
  endif()
  string(TOUPPER ${package} name)
  set(BREAKEVEN_${name}_URL ${url} CACHE STRING "An archive of ${package}, if the system lacks it")
  set(BREAKEVEN_${name}_SHA256 ${sha256} CACHE STRING "The hash that it must have")
  set(folder ${PROJECT_BINARY_DIR}/fetched/${package})
  set(archive ${folder}.tar.gz)
  set(cause "an older release is installed")
  if(NOT TARGET ${target})
    set(status 0)
    if(NOT EXISTS ${folder})
      file(DOWNLOAD ${BREAKEVEN_${name}_URL} ${archive} STATUS status TLS_VERIFY ON
           INACTIVITY_TIMEOUT 20)
    endif()
    list(POP_FRONT status code)
    file(SHA256 ${archive} found)
    if(code EQUAL 0 AND found STREQUAL BREAKEVEN_${name}_SHA256)
      file(ARCHIVE_EXTRACT INPUT ${archive} DESTINATION ${folder})
      file(GLOB top ${folder}/*)
      add_library(${target} INTERFACE IMPORTED)
      target_include_directories(${target} INTERFACE ${top}/${headers})
      return()
    elseif(code EQUAL 0)
      set(status "its hash is wrong")
    endif()
    set(cause "${BREAKEVEN_${name}_URL}: ${status}")
  endif()
  string(APPEND missing "\n  ${package} ${version} or later (${cause})\n    sudo apt install ${debian}")
  return(PROPAGATE missing)
endfunction()

find_package(Threads REQUIRED)
breakeven_headers(Eigen3 3.4 Eigen3::Eigen . libeigen3-dev
  https://gitlab.com/libeigen/eigen/-/archive/3.4.0/eigen-3.4.0.tar.gz
  8586084f71f9bde545ee7fa6d00288b264a2b7ac3607b974e54d13e7162c1c72)
breakeven_headers(fmt 9 fmt::fmt-header-only include libfmt-dev
  https://github.com/fmtlib/fmt/archive/11.2.0.tar.gz
  bc23066d87ab3168f27cef3e97d545fa63314f5c79df5ea444d41d56f962c6af)
breakeven_headers(nlohmann_json 3.10 nlohmann_json::nlohmann_json include nlohmann-json3-dev
  https://github.com/nlohmann/json/archive/v3.12.0.tar.gz
  4b92eb0c06d10683f7447ce9406cb97cd4b453be18d7279320f7b2f025c10187)
breakeven_headers(CLI11 2 CLI11::CLI11 include libcli11-dev
  https://github.com/CLIUtils/CLI11/archive/v2.5.0.tar.gz
  17e02b4cddc2fa348e5dbdbb582c59a3486fa2b2433e70a0c3bacb871334fd55)
if(TARGET fmt::fmt-header-only)
  set_property(TARGET fmt::fmt-header-only APPEND PROPERTY
               INTERFACE_COMPILE_DEFINITIONS FMT_HEADER_ONLY=1)
endif()

# The Python package runs on the BLAS and LAPACK that NumPy and SciPy bring.
find_package(LAPACK QUIET)
if(NOT LAPACK_FOUND AND NOT SKBUILD)
  string(APPEND missing "\n  A shared BLAS and LAPACK\n    sudo apt install libopenblas-dev")
endif()

include(${CMAKE_CURRENT_LIST_DIR}/Cuda.cmake)
if(SKBUILD AND BREAKEVEN_CUDA AND NOT BREAKEVEN_HAS_CUDA)
  string(APPEND missing "\n  The CUDA compiler, which pip brings unless it is told not to isolate the build"
    "\n    pip install nvidia-cuda-nvcc nvidia-cuda-cccl nvidia-nvtx nvidia-cusolver"
    "\n    or, for a build with no GPU code, add -C cmake.define.BREAKEVEN_CUDA=OFF")
endif()

if(missing)
  message(FATAL_ERROR "breakeven cannot be built without:${missing}\n")
endif()
