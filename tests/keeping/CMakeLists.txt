breakeven_test(keeping GPU SOURCES kept_test.cpp property_test.cpp USES breakeven)
breakeven_test(watch SOURCES watch_test.cpp USES breakeven_system ${CMAKE_DL_LIBS})
add_library(pinning_library MODULE pinning_library.cpp)
breakeven_warnings(pinning_library)
set_property(TARGET pinning_library PROPERTY OUTPUT_NAME custom) # It begins as CUDA's own do.
add_library(tracking_library MODULE tracking_library.cpp)
breakeven_warnings(tracking_library)
target_compile_definitions(test_watch PRIVATE
  BREAKEVEN_PINNING_LIBRARY="$<TARGET_FILE:pinning_library>"
  BREAKEVEN_TRACKING_LIBRARY="$<TARGET_FILE:tracking_library>")
add_dependencies(test_watch pinning_library tracking_library)
if(BREAKEVEN_HAS_CUDA)
  breakeven_test(kept_pins GPU SOURCES ../api/cuda_pins_test.cpp USES breakeven CUDA::cudart)
  set_tests_properties(kept_pins PROPERTIES DISABLED ON)  # It has no simulated form.
endif()
