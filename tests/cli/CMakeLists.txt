# They share the drop-in's harness and programs. `breakeven run` would load a sanitized drop-in into
# programs that have no sanitizer.
if(BREAKEVEN_TEST_RUNNER AND NOT BREAKEVEN_SANITIZE)
  foreach(topic usage report calibrate explain run summary merge probe page blas_choice)
    breakeven_script_test(cli_${topic} test_${topic}.py)
  endforeach()
endif()
