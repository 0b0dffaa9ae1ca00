# breakeven_script_test(<name> <script> [CLASS <class>] [NEEDS <variable>...] [GPU]) runs a Python
# unittest script. It is left out unless each variable names something that was found, and gets them
# in its environment. With GPU, a second test with the label `gpu` runs it on CUDA.
# GPU_ONLY makes that one alone. SUITE marks a library's own suite, which gets the card to itself.
function(breakeven_script_test name script)
  cmake_parse_arguments(PARSE_ARGV 2 test "GPU;GPU_ONLY;SUITE" "CLASS" "NEEDS")
  set(environment
      PYTHONPATH=${CMAKE_CURRENT_FUNCTION_LIST_DIR} BREAKEVEN_TEST_BUILD=${PROJECT_BINARY_DIR})
  foreach(variable IN LISTS test_NEEDS)
    if(NOT ${variable})
      message(STATUS "breakeven: ${variable} was not found, so the test ${name} is left out")
      return()
    endif()
    list(APPEND environment ${variable}=${${variable}})
  endforeach()
  if(BREAKEVEN_SANITIZE MATCHES address)
    execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libasan.so
                    OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
    list(APPEND environment BREAKEVEN_TEST_SANITIZER=${runtime})
  endif()

  set(command ${BREAKEVEN_TEST_RUNNER} -B ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${test_CLASS})
  if(NOT test_GPU_ONLY)
    add_test(NAME ${name} COMMAND ${command})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}")
  endif()
  if((test_GPU OR test_GPU_ONLY) AND BREAKEVEN_HAS_CUDA)
    breakeven_cuda_test(${name} COMMAND ${command} ENVIRONMENT ${environment})
    if(test_SUITE)
      # It makes a great many tiny calls, and processes that share a card take turns on it.
      set_tests_properties(${name}_on_cuda PROPERTIES RUN_SERIAL ON TIMEOUT 1800)
    endif()
  endif()
endfunction()
