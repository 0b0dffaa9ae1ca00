find_package(GTest REQUIRED)

breakeven_precompile(test <gtest/gtest.h> <random>)
target_compile_options(breakeven_test_pch PRIVATE -O0)
target_link_libraries(breakeven_test_pch PRIVATE GTest::gtest)

# breakeven_cuda_test(<name> COMMAND ... [ENVIRONMENT ...] [RETIRES]) adds <name>_on_cuda, with the
# label `gpu`. It fails if the device is retired on the way, unless that is what it tests.
function(breakeven_cuda_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "RETIRES" "" "COMMAND;ENVIRONMENT")
  if(NOT test_RETIRES)
    list(PREPEND test_COMMAND ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/support/keeps-device cuda)
  endif()
  add_test(NAME ${name}_on_cuda COMMAND ${test_COMMAND})
  set_tests_properties(${name}_on_cuda PROPERTIES
    LABELS gpu SKIP_RETURN_CODE 77 ENVIRONMENT "${test_ENVIRONMENT};BREAKEVEN_TEST_DEVICE=cuda")
endfunction()

# breakeven_test(<name> SOURCES ... USES ... [GPU [RETIRES]]) makes one GoogleTest program and one
# CTest test. With GPU, a second test runs the same program on CUDA.
function(breakeven_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "GPU;RETIRES" "" "SOURCES;USES")
  set(target test_${name})
  add_executable(${target} ${test_SOURCES})
  breakeven_internal(${target} TEST)
  target_link_libraries(${target} PRIVATE ${test_USES} GTest::gtest_main)
  target_compile_definitions(${target} PRIVATE
    BREAKEVEN_SIMULATED_BACKEND="$<TARGET_FILE:breakeven_simulated>")
  # Beside the library, so that internal layers linked into a test find the modules.
  set_target_properties(${target} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
  add_dependencies(${target} breakeven_simulated breakeven_modules)

  set(cache XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache)
  add_test(NAME ${name} COMMAND ${target})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT ${cache})
  if(test_GPU AND BREAKEVEN_HAS_CUDA)
    if(test_RETIRES)
      set(retires RETIRES)
    endif()
    breakeven_cuda_test(${name} COMMAND $<TARGET_FILE:${target}> ENVIRONMENT ${cache} ${retires})
  endif()
endfunction()

foreach(folder support layers policy host transfer offload calibration cache engine api dropin cli
               server keeping programs cluster diagnosis fuzz docs released python)
  add_subdirectory(${folder})
endforeach()
