add_test(NAME layers_include_only_earlier_ones
  COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_SOURCE_DIR}/check_includes.cmake)

add_test(NAME layers_go_by_the_routines_specs
  COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_SOURCE_DIR}/check_routines.cmake)

add_test(NAME library_links_no_cuda_or_blas
  COMMAND ${CMAKE_READELF} --dynamic $<TARGET_FILE:breakeven>)
set_tests_properties(library_links_no_cuda_or_blas PROPERTIES
  PASS_REGULAR_EXPRESSION "NEEDED"
  FAIL_REGULAR_EXPRESSION "NEEDED[^\n]*(libcu|libnv|blas|blis|lapack|mkl)")

add_test(NAME library_exports_no_dependency
  COMMAND ${CMAKE_NM} --dynamic --defined-only $<TARGET_FILE:breakeven>)
set_tests_properties(library_exports_no_dependency PROPERTIES
  PASS_REGULAR_EXPRESSION "_ZN9breakeven"
  FAIL_REGULAR_EXPRESSION "5Eigen;8nlohmann;3fmt; _ZN?St")

add_test(NAME library_exports_only_public_names
  COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DLIBRARY=$<TARGET_FILE:breakeven>
          -P ${CMAKE_CURRENT_SOURCE_DIR}/check_exports.cmake)

# The build fails unless each public header compiles alone, with only what a user has.
if(NOT BREAKEVEN_SANITIZE)
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/include
       ${PROJECT_SOURCE_DIR}/include/*.hpp ${PROJECT_SOURCE_DIR}/include/*.h)
  add_library(public_headers OBJECT)
  foreach(header IN LISTS headers)
    file(CONFIGURE OUTPUT ${header}.cpp CONTENT "#include <${header}>\n")
    target_sources(public_headers PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${header}.cpp)
  endforeach()
  breakeven_warnings(public_headers)
  target_include_directories(public_headers PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(public_headers PRIVATE Eigen3::Eigen)
endif()

# The examples use only the public layer, and those that compute much check their own answers.
if(BREAKEVEN_EXAMPLES)
  function(example_test name)
    add_test(NAME example_${name} COMMAND example_${name} ${ARGN})
    set_tests_properties(example_${name} PROPERTIES
      ENVIRONMENT XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache)
  endfunction()
  example_test(minimal)
  example_test(eigen_product)
  example_test(gaussian_process 1500)
  example_test(conjugate_gradients 1500)
  example_test(routing 256)
endif()
