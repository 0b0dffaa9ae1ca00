# mock_<name> is a BLAS, and plugin_<name> and wrapper_<name> are modules that call it.
function(breakeven_mock_blas name integer suffix)
  add_library(mock_${name} SHARED blas.cpp)
  add_library(plugin_${name} MODULE plugin.cpp)
  target_link_libraries(plugin_${name} PRIVATE mock_${name})
  breakeven_exports(plugin_${name} multiply)  # With GCC's unique symbols it could never unload.
  target_compile_definitions(mock_${name} PUBLIC MOCK_NAME="${name}" MOCK_INTEGER=std::${integer}
    MOCK_DGEMM=dgemm_${suffix} MOCK_CBLAS_DGEMM=cblas_dgemm${suffix})
  if(NOT "WITHOUT_ISAMAX" IN_LIST ARGN)
    target_compile_definitions(mock_${name} PRIVATE MOCK_ISAMAX=isamax_${suffix})
  endif()
  breakeven_test_program(mock_${name})
  breakeven_test_program(plugin_${name})
  add_library(wrapper_${name} MODULE wrapper.cpp)
  target_link_libraries(wrapper_${name} PRIVATE mock_${name})
  breakeven_test_program(wrapper_${name})
  target_compile_options(wrapper_${name} PRIVATE -O2)
endfunction()

breakeven_mock_blas(narrow int32_t "")
breakeven_mock_blas(wide int64_t "")
breakeven_mock_blas(suffixed int64_t 64_)
breakeven_mock_blas(unknown int64_t "" WITHOUT_ISAMAX)

# It leaves the finding of its BLAS to whoever loads it.
add_library(plugin_unlinked MODULE plugin.cpp)
target_compile_definitions(plugin_unlinked PRIVATE
  $<TARGET_PROPERTY:mock_suffixed,INTERFACE_COMPILE_DEFINITIONS>)
breakeven_test_program(plugin_unlinked)

add_library(mock_slow_copy SHARED slow_copy.cpp)
breakeven_test_program(mock_slow_copy)

# It links a BLAS, but its scopy is its own.
add_library(mock_strings SHARED strings.cpp)
target_link_libraries(mock_strings PRIVATE LAPACK::LAPACK)
target_link_options(mock_strings PRIVATE LINKER:--no-as-needed)
breakeven_test_program(mock_strings)

add_library(mock_other_dqrls SHARED other_dqrls.cpp)
breakeven_test_program(mock_other_dqrls)

add_library(mock_slow_eigen SHARED slow_eigen.cpp)
target_link_libraries(mock_slow_eigen PRIVATE LAPACK::LAPACK ${CMAKE_DL_LIBS})
target_link_options(mock_slow_eigen PRIVATE LINKER:--no-as-needed)
breakeven_test_program(mock_slow_eigen)

add_executable(plugin_host plugin_host.cpp)
target_link_libraries(plugin_host PRIVATE ${CMAKE_DL_LIBS})
breakeven_test_program(plugin_host)

# Two files of one MKL, and a BLIS that is known only by its file's name.
foreach(name mkl_rt mkl_lp64 blis)
  add_library(mock_${name} SHARED blas.cpp)
  target_compile_definitions(mock_${name} PRIVATE MOCK_INTEGER=std::int32_t MOCK_DGEMM=dgemm_
    MOCK_CBLAS_DGEMM=cblas_dgemm MOCK_ISAMAX=isamax_)
  breakeven_test_program(mock_${name})
endforeach()
target_sources(mock_mkl_rt PRIVATE mkl.cpp)
target_sources(mock_mkl_lp64 PRIVATE mkl.cpp)

# A driver that starts but has no card, and one of NVIDIA's libraries that needs a newer neighbour.
foreach(name driver newer_library)
  add_library(mock_${name} MODULE ${name}.cpp)
  breakeven_test_program(mock_${name})
endforeach()
target_link_options(mock_driver PRIVATE LINKER:-soname,libcuda.so.1)

if(BREAKEVEN_PROCESSOR STREQUAL x86)
  add_library(strict_caller MODULE strict_caller.cpp)
  breakeven_test_program(strict_caller)
endif()
