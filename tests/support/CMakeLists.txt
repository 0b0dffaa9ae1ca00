add_library(breakeven_simulated_code OBJECT
  simulated_backend.cpp simulated_batches.cpp simulated_instruments.cpp simulated_stream.cpp)
breakeven_internal(breakeven_simulated_code)
target_link_libraries(breakeven_simulated_code PUBLIC breakeven_host)

# Built outside the library's own module folder, and never installed.
function(breakeven_simulated_module target folder)
  add_library(${target} MODULE)
  breakeven_exports(${target} breakeven_backend_* breakeven_simulation)
  target_link_libraries(${target} PRIVATE breakeven_simulated_code)
  set_target_properties(${target} PROPERTIES
    PREFIX "" OUTPUT_NAME simulated LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
endfunction()

breakeven_simulated_module(breakeven_simulated tests)
breakeven_simulated_module(breakeven_sealed_simulated tests/sealed)
breakeven_seal(breakeven_sealed_simulated)
add_dependencies(breakeven_simulated breakeven_sealed_simulated)
