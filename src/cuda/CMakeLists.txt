if(BREAKEVEN_HAS_CUDA)
  breakeven_module(cuda breakeven_backend_2 backend.cpp
                   batches.cpp current.cpp decompositions.cpp instruments.cpp kernels.cpp
                   stream.cpp)
  target_link_libraries(breakeven_cuda PRIVATE CUDA::cudart_static CUDA::cublas CUDA::cusolver)
endif()
