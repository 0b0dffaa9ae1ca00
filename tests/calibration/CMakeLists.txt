breakeven_test(calibration
  SOURCES entries_test.cpp profile_test.cpp store_test.cpp timing_test.cpp
  USES breakeven_calibration)
target_compile_definitions(test_calibration PRIVATE
  BREAKEVEN_PROFILE_VERSION_1="${CMAKE_CURRENT_SOURCE_DIR}/profile_version_1.json")
# Unoptimized, the batches that it measures take minutes.
if(NOT BREAKEVEN_SANITIZE)
  breakeven_test(probes GPU SOURCES probes_test.cpp USES breakeven_api)
  # A batch is thousands of tiny calls, and on busy cores a BLAS's threads wait a time slice each.
  set_property(TEST probes APPEND PROPERTY ENVIRONMENT OPENBLAS_NUM_THREADS=1)
endif()
