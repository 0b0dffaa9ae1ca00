# Built outside the library's own module folder, and never installed.
add_library(breakeven_simulated MODULE
  simulated_backend.cpp simulated_batches.cpp simulated_instruments.cpp simulated_stream.cpp)
breakeven_internal(breakeven_simulated)
breakeven_exports(breakeven_simulated breakeven_backend_* breakeven_simulation)
target_link_libraries(breakeven_simulated PRIVATE breakeven_host)
set_target_properties(breakeven_simulated PROPERTIES
  PREFIX "" OUTPUT_NAME simulated LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
