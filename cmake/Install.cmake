# The install rules. No installed file names the prefix, so the tree can be moved.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# breakeven_path_between(<result> <from> <to>), for two folders of the installation.
function(breakeven_path_between result from to)
  cmake_path(ABSOLUTE_PATH from BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
  cmake_path(ABSOLUTE_PATH to BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
  cmake_path(RELATIVE_PATH to BASE_DIRECTORY ${from} OUTPUT_VARIABLE path)
  set(${result} ${path} PARENT_SCOPE)
endfunction()

breakeven_path_between(libraries ${CMAKE_INSTALL_BINDIR} ${CMAKE_INSTALL_LIBDIR})
set_property(TARGET breakeven_cli APPEND PROPERTY INSTALL_RPATH $ORIGIN/${libraries})
if(BREAKEVEN_HAS_CUDA)
  # The last places to look for cuBLAS and cuSOLVER: the same prefix, as under conda; where the build
  # found them; and where NVIDIA's installers put them, for a machine other than the one that built
  # this.
  set(toolkits ${CUDAToolkit_LIBRARY_DIR}
               /usr/local/cuda-${CUDAToolkit_VERSION_MAJOR}/lib64 /usr/local/cuda/lib64)
  set_property(TARGET breakeven_cuda APPEND PROPERTY INSTALL_RPATH $ORIGIN/.. ${toolkits})
endif()

get_property(BREAKEVEN_MODULES TARGET breakeven_modules PROPERTY MANUALLY_ADDED_DEPENDENCIES)
install(TARGETS breakeven breakeven_blas EXPORT breakeven
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
foreach(module IN LISTS BREAKEVEN_MODULES)
  get_property(folder TARGET ${module} PROPERTY BREAKEVEN_FOLDER)
  install(TARGETS ${module} DESTINATION ${CMAKE_INSTALL_LIBDIR}/${folder})
endforeach()
install(TARGETS breakeven_cli)
install(DIRECTORY profiles DESTINATION ${CMAKE_INSTALL_LIBDIR}/breakeven)
install(DIRECTORY include/breakeven TYPE INCLUDE)

# CMAKE_INSTALL_DOCDIR may be named for a parent project.
set(manual_folder ${CMAKE_INSTALL_DATAROOTDIR}/doc/breakeven)
if(PROJECT_IS_TOP_LEVEL)
  set(manual_folder ${CMAKE_INSTALL_DOCDIR})
endif()
install(FILES CHANGELOG.md LICENSE README.md DESTINATION ${manual_folder})
install(DIRECTORY docs examples DESTINATION ${manual_folder}
        PATTERN CMakeLists.txt EXCLUDE PATTERN __pycache__ EXCLUDE)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/breakeven)
install(EXPORT breakeven NAMESPACE breakeven:: FILE breakeven-config.cmake
        DESTINATION ${package_folder})
write_basic_package_version_file(breakeven-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/breakeven-config-version.cmake DESTINATION ${package_folder})

function(breakeven_pkg_config name flags description)
  set(folder ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
  breakeven_path_between(headers ${folder} ${CMAKE_INSTALL_INCLUDEDIR})
  configure_file(cmake/library.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${folder})
endfunction()
breakeven_pkg_config(breakeven -lbreakeven "${PROJECT_DESCRIPTION}, for C++20")
breakeven_pkg_config(breakeven-blas "-Wl,--no-as-needed -lbreakeven_blas"
                     "breakeven's drop-in; link it before the BLAS")
