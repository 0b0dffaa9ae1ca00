breakeven_test(host
  SOURCES affinity_test.cpp blas_test.cpp factor_test.cpp gram_test.cpp machine_test.cpp
          parallel_test.cpp product_test.cpp
  USES breakeven_host breakeven)
add_library(old_openblas MODULE old_openblas.cpp)
breakeven_warnings(old_openblas)
target_compile_definitions(test_host PRIVATE BREAKEVEN_OLD_OPENBLAS="$<TARGET_FILE:old_openblas>")
add_dependencies(test_host old_openblas)

# A sanitized build has one Eigen module, and its shadow memory is too large to emulate.
if(BREAKEVEN_SANITIZE)
  return()
endif()

get_directory_property(eigen_builds DIRECTORY ${PROJECT_SOURCE_DIR}/src/host DEFINITION eigen_builds)
foreach(build IN LISTS eigen_builds)
  add_test(NAME eigen_${build}_exports_only_its_entry
    COMMAND ${CMAKE_NM} --dynamic --defined-only $<TARGET_FILE:breakeven_eigen_${build}>)
  set_tests_properties(eigen_${build}_exports_only_its_entry PROPERTIES
    PASS_REGULAR_EXPRESSION "^[0-9a-f]+ T breakeven_eigen_run_[0-9a-f]+\n$")
endforeach()

if("avx2" IN_LIST eigen_builds)
  add_executable(eigen_user eigen_user.cpp)
  breakeven_warnings(eigen_user)
  target_link_libraries(eigen_user PRIVATE breakeven_host breakeven_internal_headers Eigen3::Eigen)
  # Unoptimized and exported, its own Eigen functions are all there for the loader to mix up.
  target_compile_options(eigen_user PRIVATE -O0)
  set_target_properties(eigen_user PROPERTIES
    ENABLE_EXPORTS ON RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
  add_dependencies(eigen_user breakeven_modules)

  find_program(BREAKEVEN_QEMU qemu-x86_64)
  add_test(NAME eigen_on_a_cpu_without_avx
    COMMAND ${BREAKEVEN_QEMU} -cpu Nehalem $<TARGET_FILE:eigen_user> generic)
  add_test(NAME eigen_on_a_cpu_without_avx512
    COMMAND ${BREAKEVEN_QEMU} -cpu Haswell $<TARGET_FILE:eigen_user> avx2)
  if(NOT BREAKEVEN_QEMU)
    set_tests_properties(eigen_on_a_cpu_without_avx eigen_on_a_cpu_without_avx512 PROPERTIES
      DISABLED ON)
  endif()
endif()
