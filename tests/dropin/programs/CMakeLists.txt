# dropin_<name> is the program <name>. The libraries are linked in the order given.
function(breakeven_blas_program name source)
  add_executable(dropin_${name} ${source})
  target_link_libraries(dropin_${name} PRIVATE ${ARGN} LAPACK::LAPACK)
  set_target_properties(dropin_${name} PROPERTIES OUTPUT_NAME ${name})
  breakeven_test_program(dropin_${name})
endfunction()

breakeven_blas_program(caller caller.cpp)
breakeven_blas_program(bad_arguments bad_arguments.cpp)
breakeven_blas_program(copies copies.cpp mock_slow_copy Threads::Threads)
breakeven_blas_program(disturbances disturbances.cpp Threads::Threads)
breakeven_blas_program(numbers numbers.cpp)
breakeven_blas_program(other_dqrls_caller other_dqrls_caller.cpp mock_other_dqrls)
breakeven_blas_program(process process.cpp Threads::Threads)
breakeven_blas_program(string_copy string_copy.cpp mock_strings)
breakeven_blas_program(with_api with_api.cpp breakeven::breakeven ${CMAKE_DL_LIBS})

breakeven_blas_program(linked caller.cpp breakeven::blas)

# It calls only routines that the drop-in defines, so this option would drop its BLAS.
breakeven_blas_program(c_api c_api.c breakeven::blas Threads::Threads)
target_link_options(dropin_c_api PRIVATE LINKER:--as-needed)

breakeven_blas_program(from_c ${PROJECT_SOURCE_DIR}/tests/package/from_c.c breakeven::blas)

# The drop-in with no BLAS behind it, as when a linker has dropped it.
add_executable(dropin_linked_alone ${PROJECT_SOURCE_DIR}/tests/package/from_c.c)
target_link_libraries(dropin_linked_alone PRIVATE breakeven::blas)
set_target_properties(dropin_linked_alone PROPERTIES OUTPUT_NAME linked_alone)
breakeven_test_program(dropin_linked_alone)

add_executable(weak_symbol weak_symbol.c)
set_target_properties(weak_symbol PROPERTIES POSITION_INDEPENDENT_CODE ON)
breakeven_test_program(weak_symbol)

if(BREAKEVEN_SANITIZE)
  return()
endif()

breakeven_blas_program(eigen_blas eigen_blas.cpp Eigen3::Eigen)
target_compile_definitions(dropin_eigen_blas PRIVATE EIGEN_USE_BLAS)

find_path(BREAKEVEN_LAPACKE_HEADERS lapacke.h)
find_library(BREAKEVEN_LAPACKE lapacke)
if(BREAKEVEN_LAPACKE_HEADERS AND BREAKEVEN_LAPACKE)
  breakeven_blas_program(lapacke lapacke.cpp ${BREAKEVEN_LAPACKE})
  target_include_directories(dropin_lapacke SYSTEM PRIVATE ${BREAKEVEN_LAPACKE_HEADERS})
endif()

# Called directly, so that the project need not enable Fortran.
find_program(BREAKEVEN_GFORTRAN gfortran)
if(BREAKEVEN_GFORTRAN)
  set(fortran ${CMAKE_CURRENT_SOURCE_DIR}/fortran.f90)
  add_custom_command(OUTPUT ${programs}/fortran ${programs}/fortran_external_blas
    COMMAND ${BREAKEVEN_GFORTRAN} ${fortran} ${LAPACK_LIBRARIES} -o ${programs}/fortran
    COMMAND ${BREAKEVEN_GFORTRAN} -fexternal-blas ${fortran} ${LAPACK_LIBRARIES}
            -o ${programs}/fortran_external_blas
    DEPENDS ${fortran} VERBATIM)
  breakeven_fortran_program(${programs}/c_api_fortran ${CMAKE_CURRENT_SOURCE_DIR}/c_api.f90)
  add_custom_target(dropin_fortran DEPENDS ${programs}/fortran ${programs}/c_api_fortran)
  add_dependencies(dropin_programs dropin_fortran)
endif()
