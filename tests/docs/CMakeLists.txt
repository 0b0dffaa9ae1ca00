# The build fails unless the manual's examples compile. Those that are whole programs are run too.
if(BREAKEVEN_SANITIZE)
  return()
endif()

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md)
list(PREPEND pages ${PROJECT_SOURCE_DIR}/README.md)
set(quoted "")
foreach(page IN LISTS pages)
  file(STRINGS ${page} paths REGEX "^// [a-z_/]+\\.[ch]pp$")
  list(APPEND quoted ${paths})
endforeach()
list(TRANSFORM quoted REPLACE "^// " ${PROJECT_SOURCE_DIR}/)

function(breakeven_extract language output)
  set(script ${CMAKE_CURRENT_SOURCE_DIR}/extract.cmake)
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DLANGUAGE=${language} -DOUTPUT=${output} "-DPAGES=${pages}" -P ${script}
    DEPENDS ${pages} ${quoted} ${script} VERBATIM)
endfunction()

breakeven_extract(cpp examples.cpp)
add_library(manual_cpp OBJECT examples.cpp)
target_include_directories(manual_cpp PRIVATE . ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(manual_cpp PRIVATE Eigen3::Eigen)
target_compile_options(manual_cpp PRIVATE -O0)

breakeven_extract(c example.c)
add_executable(manual_c example.c)
breakeven_warnings(manual_c)
target_include_directories(manual_c PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(manual_c PRIVATE LAPACK::LAPACK)
set_target_properties(manual_c PROPERTIES
  POSITION_INDEPENDENT_CODE ON RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

if(NOT BREAKEVEN_TEST_RUNNER)
  return()
endif()
breakeven_script_test(manual_links test_links.py)
breakeven_script_test(manual_tutorial test_tutorial.py
                      NEEDS BREAKEVEN_PYTHON BREAKEVEN_INSTALL Python_EXECUTABLE CMAKE_COMMAND)
breakeven_script_test(manual_c test_examples.py CLASS C)

breakeven_extract(python example.py)
add_custom_target(manual_python ALL DEPENDS example.py)
breakeven_script_test(manual_python test_examples.py CLASS Python NEEDS BREAKEVEN_TEST_PYTHON)

if(BREAKEVEN_GFORTRAN)
  breakeven_extract(fortran example.f90)
  breakeven_fortran_program(example_fortran ${CMAKE_CURRENT_BINARY_DIR}/example.f90)
  add_custom_target(manual_fortran ALL DEPENDS example_fortran)
endif()
breakeven_script_test(manual_fortran test_examples.py CLASS Fortran NEEDS BREAKEVEN_GFORTRAN)
