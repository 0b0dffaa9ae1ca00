find_package(OpenMP REQUIRED COMPONENTS CXX)

add_library(bench_harness OBJECT harness.cpp peers.cpp)
breakeven_internal(bench_harness)
target_link_libraries(bench_harness PUBLIC
  breakeven_calibration LAPACK::LAPACK CUDA::cudart CUDA::cublas CUDA::cusolver)

add_executable(bench_compare
  batch.cpp busy.cpp compare.cpp drop_in.cpp gemm.cpp kept.cpp layouts.cpp link.cpp overlap.cpp
  probe.cpp resident.cpp served.cpp solve.cpp)
breakeven_internal(bench_compare)
set_source_files_properties(batch.cpp PROPERTIES
  COMPILE_OPTIONS "${OpenMP_CXX_FLAGS}" SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(bench_compare PRIVATE
  breakeven bench_harness breakeven_diagnosis CLI11::CLI11 $<LINK_ONLY:OpenMP::OpenMP_CXX>)
target_compile_definitions(bench_compare PRIVATE BREAKEVEN_DROP_IN="$<TARGET_FILE:breakeven_blas>")
add_dependencies(bench_compare breakeven_blas)

add_executable(bench_decompositions decomposition_program.cpp)
breakeven_internal(bench_decompositions)
target_link_libraries(bench_decompositions PRIVATE breakeven bench_harness)

# These drive the router directly, so they hold the layers themselves and sit beside their modules.
foreach(name kernels routing soak)
  add_executable(bench_${name} ${name}.cpp)
  breakeven_internal(bench_${name})
  target_link_libraries(bench_${name} PRIVATE bench_harness breakeven_api CLI11::CLI11)
  set_target_properties(bench_${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
  add_dependencies(bench_${name} breakeven_modules)
endforeach()

# An ordinary BLAS program, for running under the drop-in and under NVBLAS.
add_executable(bench_blas_program blas_program.cpp)
breakeven_warnings(bench_blas_program)
target_link_libraries(bench_blas_program PRIVATE LAPACK::LAPACK)

add_executable(bench_start_up start_up.cpp)
breakeven_warnings(bench_start_up)
target_link_libraries(bench_start_up PRIVATE breakeven)

# The jobs of whole_jobs.py that are not in Python.
foreach(name deblurring lanczos scattering whitening)
  add_executable(job_${name} jobs/${name}.cpp)
  breakeven_warnings(job_${name})
endforeach()
target_link_libraries(job_deblurring PRIVATE breakeven)
target_link_libraries(job_lanczos PRIVATE LAPACK::LAPACK)
target_link_libraries(job_scattering PRIVATE LAPACK::LAPACK)
target_link_libraries(job_whitening PRIVATE breakeven)
