# What releases have given users must keep working. Nothing in this folder is edited to pass.
if(BREAKEVEN_TEST_RUNNER AND NOT BREAKEVEN_SANITIZE)
  breakeven_script_test(released_files test_files.py)
  set_property(TEST released_files APPEND PROPERTY
    ENVIRONMENT_MODIFICATION PYTHONPATH=path_list_append:${PROJECT_SOURCE_DIR}/tests/cli)
endif()

# Every released example is built: from examples/ while it is still the same there, and from its
# copy in this folder once it has been changed.
if(BREAKEVEN_EXAMPLES)
  file(STRINGS examples.sha256 lines)
  foreach(line IN LISTS lines)
    string(REGEX MATCH "^([0-9a-f]+)  (.*)\\.cpp$" line "${line}")
    set(digest ${CMAKE_MATCH_1})
    set(name ${CMAKE_MATCH_2})
    set(source ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cpp)
    if(EXISTS ${source})
      add_executable(released_${name} ${source})
      target_link_libraries(released_${name} PRIVATE breakeven::breakeven Eigen3::Eigen)
    else()
      get_target_property(file example_${name} SOURCES)
      set(source ${PROJECT_SOURCE_DIR}/examples/${file})
    endif()
    add_test(NAME released_${name}_is_built COMMAND ${CMAKE_COMMAND} -E sha256sum ${source})
    set_tests_properties(released_${name}_is_built PROPERTIES PASS_REGULAR_EXPRESSION ^${digest})
  endforeach()
endif()
