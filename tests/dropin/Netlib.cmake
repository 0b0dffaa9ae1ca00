# Netlib's own testers, from Debian's libblas-test and liblapack-test. They are installed beside the
# reference libraries, which they are run on.
set(debian_libraries /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE})
find_path(BREAKEVEN_NETLIB_BLAS xblat3d PATHS ${debian_libraries}/blas NO_DEFAULT_PATH)
find_path(BREAKEVEN_NETLIB_LAPACK xlintstd PATHS ${debian_libraries}/lapack NO_DEFAULT_PATH)
if(NOT BREAKEVEN_NETLIB_BLAS OR NOT BREAKEVEN_NETLIB_LAPACK)
  message(STATUS "breakeven: Netlib's testers were not found, so their test is left out")
  return()
endif()

set(folders ${BREAKEVEN_NETLIB_BLAS} ${BREAKEVEN_NETLIB_LAPACK})
set(netlib ${BREAKEVEN_TEST_RUNNER} -B ${CMAKE_CURRENT_SOURCE_DIR}/netlib.py
    --build ${PROJECT_BINARY_DIR} --testers ${folders} --libraries ${folders})
foreach(type z c d s)
  add_test(NAME netlib_${type} COMMAND ${netlib} --types ${type})
endforeach()
if(BREAKEVEN_HAS_CUDA)
  breakeven_cuda_test(netlib COMMAND ${netlib} --device cuda --jobs 4)
  set_tests_properties(netlib_on_cuda PROPERTIES COST 1)
  breakeven_cuda_test(netlib_emulated
    COMMAND ${netlib} --device cuda --jobs 4 --method emulated --types dz --suites blas lapack)
endif()
