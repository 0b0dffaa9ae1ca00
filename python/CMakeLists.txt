if(NOT BREAKEVEN_PYTHON)
  return()
endif()

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module NumPy
             ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

# The stable ABI is used only where scikit-build-core has asked for its component.
nanobind_add_module(breakeven_python STABLE_ABI FREE_THREADED NOMINSIZE NB_SUPPRESS_WARNINGS
  native/arrays.cpp native/calls.cpp native/dropin.cpp native/gate.cpp native/matmul.cpp
  native/mirrors.cpp native/module.cpp native/pool.cpp native/signs.cpp)
breakeven_internal(breakeven_python OWN_FLAGS)
breakeven_exports(breakeven_python PyInit_*)
target_include_directories(breakeven_python SYSTEM PRIVATE ${Python_NumPy_INCLUDE_DIRS})
target_compile_options(breakeven_python PRIVATE -fopenmp-simd)
target_link_libraries(breakeven_python PRIVATE breakeven_host)
# As for the drop-in, the shared C++ runtime must be the program's choice.
target_link_options(breakeven_python PRIVATE -static-libstdc++)
target_compile_definitions(breakeven_python PRIVATE BREAKEVEN_VERSION="${PROJECT_VERSION}"
  BREAKEVEN_DROPIN_SONAME="$<TARGET_SONAME_FILE_NAME:breakeven_blas>")
add_dependencies(breakeven_python breakeven_blas breakeven_cli)

# The build tree holds the package as a wheel does, with links for what is elsewhere.
set(site ${PROJECT_BINARY_DIR}/site-packages)
set_target_properties(breakeven_python PROPERTIES
  OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY $<1:${site}/breakeven>)
file(GLOB sources CONFIGURE_DEPENDS breakeven/*.py breakeven/*.pyi breakeven/py.typed)
file(MAKE_DIRECTORY ${site}/breakeven)
foreach(path IN LISTS sources CMAKE_RUNTIME_OUTPUT_DIRECTORY CMAKE_LIBRARY_OUTPUT_DIRECTORY)
  cmake_path(GET path FILENAME name)
  file(CREATE_LINK ${path} ${site}/breakeven/${name} SYMBOLIC)
endforeach()
configure_file(breakeven.pth ${site} COPYONLY)

if(SKBUILD)
  include(Wheel.cmake)
endif()
