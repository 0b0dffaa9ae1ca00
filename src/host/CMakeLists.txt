set(eigen_builds ${BREAKEVEN_EIGEN_BUILDS})
if(NOT "${eigen_builds}" MATCHES "^((generic|avx2|avx512)(;|$))*$")
  message(FATAL_ERROR "BREAKEVEN_EIGEN_BUILDS is ${eigen_builds}; it may list generic, avx2 and avx512")
endif()
if(NOT BREAKEVEN_PROCESSOR STREQUAL x86)
  list(REMOVE_ITEM eigen_builds avx2 avx512)
endif()
if(BREAKEVEN_SANITIZE)
  # The same source; instrumenting it three times finds nothing more.
  list(REMOVE_ITEM eigen_builds avx2 avx512)
  # Eigen's SSE code loads a complex float as one double, which x86 allows at any address.
  set(eigen_flags_generic -fno-sanitize=alignment)
endif()

breakeven_layer(host
  SOURCES algebra.cpp arithmetic.cpp batch.cpp blas.cpp conjugate_pairs.cpp decompose.cpp
          distances.cpp eigen_provider.cpp executor.cpp exponential.cpp fortran_call.cpp
          functions.cpp gram.cpp indefinite.cpp instruction_sets_${BREAKEVEN_PROCESSOR}.cpp
          logarithm.cpp matrix.cpp norms.cpp plain_copies.cpp qr.cpp schur.cpp signs.cpp
  USES breakeven_policy breakeven_system)

# The BLAS is opened at run time, not linked: under the drop-in, a program that has its own must
# not get a second one, with a second pool of threads.
set(blas_libraries ${LAPACK_LIBRARIES})
list(FILTER blas_libraries INCLUDE REGEX "\\.so")
list(REMOVE_DUPLICATES blas_libraries)
list(JOIN blas_libraries ":" blas_libraries)
target_compile_definitions(breakeven_host PUBLIC BREAKEVEN_BLAS_LIBRARIES="${blas_libraries}")

set(eigen_flags_avx2 -mavx2 -mfma)
set(eigen_flags_avx512 -mavx512f -mavx512dq -mfma)
foreach(build IN LISTS eigen_builds)
  breakeven_module(eigen_${build} breakeven_eigen_run eigen/entry.cpp)
  target_link_libraries(breakeven_eigen_${build} PRIVATE Eigen3::Eigen breakeven_host)
  target_compile_definitions(breakeven_eigen_${build} PRIVATE EIGEN_DONT_PARALLELIZE)
  # GCC reports its own AVX-512 intrinsics' deliberately undefined vectors as uninitialized.
  target_compile_options(breakeven_eigen_${build} PRIVATE ${eigen_flags_${build}}
    $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized -Wno-uninitialized>)
endforeach()
