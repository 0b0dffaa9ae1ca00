# mock_<name> is a BLAS, and plugin_<name> a module that calls it.
function(breakeven_mock_blas name integer suffix)
  add_library(mock_${name} SHARED blas.cpp)
  add_library(plugin_${name} MODULE plugin.cpp)
  target_link_libraries(plugin_${name} PRIVATE mock_${name})
  target_compile_definitions(mock_${name} PUBLIC MOCK_NAME="${name}" MOCK_INTEGER=std::${integer}
    MOCK_DGEMM=dgemm_${suffix} MOCK_CBLAS_DGEMM=cblas_dgemm${suffix})
  if(NOT "WITHOUT_ISAMAX" IN_LIST ARGN)
    target_compile_definitions(mock_${name} PRIVATE MOCK_ISAMAX=isamax_${suffix})
  endif()
  breakeven_test_program(mock_${name})
  breakeven_test_program(plugin_${name})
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

add_executable(plugin_host plugin_host.cpp)
target_link_libraries(plugin_host PRIVATE ${CMAKE_DL_LIBS})
breakeven_test_program(plugin_host)
