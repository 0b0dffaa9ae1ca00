# Where the build puts its files. The libraries and modules find each other by name and relative
# place, so the choices of a parent project or a generator must not reach them.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/archives)
foreach(configuration IN LISTS CMAKE_BUILD_TYPE CMAKE_CONFIGURATION_TYPES)
  string(TOUPPER ${configuration} upper)
  set(CMAKE_${upper}_POSTFIX "")
  foreach(kind RUNTIME LIBRARY ARCHIVE)
    unset(CMAKE_${kind}_OUTPUT_DIRECTORY_${upper})
  endforeach()
endforeach()
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
