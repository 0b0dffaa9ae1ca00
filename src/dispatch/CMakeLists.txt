breakeven_layer(dispatch
  SOURCES admission.cpp async.cpp batches.cpp calibrator.cpp circumstances.cpp context.cpp
          decision.cpp decompositions.cpp device_slot.cpp engine.cpp exit_gate.cpp fleet.cpp
          idle_watch.cpp job_routes.cpp measurements.cpp operands.cpp options.cpp products.cpp
          queue.cpp report.cpp report_text.cpp residence.cpp resident_api.cpp resident_call.cpp
          reusable.cpp router.cpp router_profile.cpp router_split.cpp solvers.cpp trace.cpp
          transfer_api.cpp
  USES breakeven_calibration)
target_compile_definitions(breakeven_dispatch PRIVATE BREAKEVEN_VERSION="${PROJECT_VERSION}")

add_library(breakeven SHARED $<TARGET_OBJECTS:breakeven_dispatch>)
add_library(breakeven::breakeven ALIAS breakeven)
target_link_libraries(breakeven PRIVATE breakeven_calibration)
target_include_directories(breakeven INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(breakeven INTERFACE cxx_std_20)
# Its threads and exit handlers outlive a dlclose().
target_link_options(breakeven PRIVATE LINKER:-z,nodelete)
# Its structs gain fields in a minor release, so each has a soname, and can be installed beside others.
set_target_properties(breakeven PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
breakeven_exports(breakeven breakeven_* _ZN9breakeven* _ZNK9breakeven* _ZT?N9breakeven*)
add_dependencies(breakeven breakeven_modules)
