add_executable(breakeven_cli
  calibrate.cpp explain.cpp launch.cpp main.cpp measuring.cpp output_file.cpp probe.cpp
  probe_table.cpp profile_choice.cpp report.cpp run.cpp run_account.cpp serve.cpp summary.cpp
  time_spent.cpp trace_reader.cpp witness.cpp)
breakeven_internal(breakeven_cli)
target_link_libraries(breakeven_cli PRIVATE
  breakeven_page breakeven breakeven_diagnosis breakeven_fleet
  CLI11::CLI11 nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
target_compile_definitions(breakeven_cli PRIVATE
  BREAKEVEN_DROPIN_SONAME="$<TARGET_SONAME_FILE_NAME:breakeven_blas>")
set_target_properties(breakeven_cli PROPERTIES OUTPUT_NAME breakeven)
add_dependencies(breakeven_cli breakeven_blas)

# The profiles that `--profile` knows by name. Routing never looks there.
add_custom_command(TARGET breakeven_cli POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${PROJECT_SOURCE_DIR}/profiles
          $<TARGET_FILE_DIR:breakeven>/breakeven/profiles)
set_property(TARGET breakeven_cli APPEND PROPERTY LINK_DEPENDS
             ${PROJECT_SOURCE_DIR}/profiles/h200.json)
