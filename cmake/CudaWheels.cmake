# Makes a toolkit of NVIDIA's wheels, if the Python that builds the package has them. FindCUDAToolkit
# cannot, since their libraries have only their sonames.
execute_process(
  COMMAND ${Python_EXECUTABLE} -c "import nvidia.cu13 as toolkit; print(*toolkit.__path__, sep=';')"
  OUTPUT_VARIABLE roots OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
list(POP_FRONT roots root)
foreach(file bin/nvcc include/nv/target include/nvtx3 lib/libcublas.so.13 lib/libcusolver.so.12)
  if(NOT EXISTS ${root}/${file})
    return()
  endif()
endforeach()

set(CUDAToolkit_NVCC_EXECUTABLE ${root}/bin/nvcc)
set(CUDAToolkit_VERSION 13)
set(CUDAToolkit_VERSION_MAJOR 13)
string(APPEND CMAKE_CUDA_FLAGS_INIT " -L${root}/lib")
foreach(library cudart_static.a cublas.so.13 cusolver.so.12)
  string(REGEX REPLACE "\\..*" "" name ${library})
  add_library(CUDA::${name} UNKNOWN IMPORTED)
  set_target_properties(CUDA::${name} PROPERTIES
    IMPORTED_LOCATION ${root}/lib/lib${library} INTERFACE_INCLUDE_DIRECTORIES ${root}/include)
endforeach()
target_link_libraries(CUDA::cudart_static INTERFACE Threads::Threads rt ${CMAKE_DL_LIBS})
