# CPack reads this before it makes each package. It adds to a .deb's dependencies those of the
# binaries that Packages.cmake has listed.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()

set(configuration ${CPACK_BREAKEVEN_BUILD_TYPE})
if(CPACK_BUILD_CONFIG)
  set(configuration ${CPACK_BUILD_CONFIG})
endif()
file(READ ${CPACK_BREAKEVEN_FOLDER}/binaries-${configuration} binaries)
list(GET binaries 0 library)
cmake_path(GET library PARENT_PATH own_libraries)
file(WRITE ${CPACK_BREAKEVEN_FOLDER}/debian/control "")  # The tool does not run without one.
execute_process(COMMAND dpkg-shlibdeps -O --ignore-missing-info -l${own_libraries} ${binaries}
  WORKING_DIRECTORY ${CPACK_BREAKEVEN_FOLDER} OUTPUT_VARIABLE found ERROR_VARIABLE problem)
if(NOT found MATCHES "shlibs:Depends=([^\n]+)")
  message(FATAL_ERROR "dpkg-shlibdeps, from dpkg-dev, found no dependencies: ${problem}")
endif()
string(PREPEND CPACK_DEBIAN_PACKAGE_DEPENDS "${CMAKE_MATCH_1}, ")
