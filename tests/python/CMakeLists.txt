if(NOT BREAKEVEN_PYTHON)
  return()
endif()

set(command ${Python_EXECUTABLE} -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
set(environment
    PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/site TEST_SITE=${PROJECT_BINARY_DIR}/site-packages
    TEST_NOTEBOOK=${PROJECT_SOURCE_DIR}/examples/regression.ipynb
    XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache)
add_test(NAME python COMMAND ${command})
set_tests_properties(python PROPERTIES
  ENVIRONMENT "${environment};BREAKEVEN_BACKEND=$<TARGET_FILE:breakeven_simulated>")
if(BREAKEVEN_HAS_CUDA)
  # The host's results are compared, and a BLAS's threads crawl beside other processes' ones.
  breakeven_cuda_test(python COMMAND ${command} -n4 --durations=5
                      ENVIRONMENT ${environment} OPENBLAS_NUM_THREADS=2)
  set_tests_properties(python_on_cuda PROPERTIES COST 2)  # The longest start first.
endif()

# The libraries' own suites again, with every size taken over.
set(BREAKEVEN_TEST_SITE ${PROJECT_BINARY_DIR}/site-packages)
foreach(library Numpy Scipy Iterative Functions)
  string(TOLOWER ${library} name)
  breakeven_script_test(python_${name}_suite ../dropin/test_suites.py CLASS ${library} GPU SUITE
                        NEEDS BREAKEVEN_TEST_PYTHON BREAKEVEN_TEST_SITE)
endforeach()
breakeven_script_test(python_sklearn_suite ../dropin/test_suites.py CLASS Sklearn GPU_ONLY SUITE
                      NEEDS BREAKEVEN_TEST_PYTHON BREAKEVEN_TEST_SITE)
