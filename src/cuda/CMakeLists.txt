if(NOT BREAKEVEN_HAS_CUDA)
  return()
endif()

add_library(breakeven_cuda_code OBJECT
  backend.cpp batches.cpp current.cpp decompositions.cpp emulation.cpp indefinite.cpp
  instruments.cpp kernels.cpp look_ahead_lu.cpp lu_solve.cpp precision.cpp stream.cpp)
breakeven_internal(breakeven_cuda_code)
target_link_libraries(breakeven_cuda_code PUBLIC CUDA::cudart_static CUDA::cublas CUDA::cusolver)

add_library(breakeven_cuda_kernels OBJECT
  distances_kernel.cu instrument_kernels.cu item_kernels.cu lu_panel.cu lu_rows.cu norms_kernel.cu
  subnormals.cu survey_kernel.cu)
breakeven_hidden(breakeven_cuda_kernels)
target_include_directories(breakeven_cuda_kernels PRIVATE
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
set_target_properties(breakeven_cuda_kernels PROPERTIES
  CUDA_VISIBILITY_PRESET hidden COMPILE_WARNING_AS_ERROR ${BREAKEVEN_WERROR})

breakeven_module(cuda breakeven_backend)
target_link_libraries(breakeven_cuda PRIVATE breakeven_cuda_code breakeven_cuda_kernels)
