# The layers, from the bottom up. Each may include only those before it; tests/layers checks that.
set(BREAKEVEN_LAYERS
    include/breakeven src/basics src/routines policy src/system src/settings src/host src/device
    src/cuda src/transfer src/remote src/offload calibration src/server src/cache src/fleet
    src/tracing src/residency src/engine src/report src/diagnosis src/api src/dropin src/cli python)

# The copy of the core that the drop-in loads into a program that has not linked libbreakeven.
set(sealed_core_name core-${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# Warnings for all of the project's own code.
function(breakeven_warnings target)
  target_compile_options(${target} PRIVATE
    $<$<COMPILE_LANGUAGE:C,CXX>:-Wall -Wextra -Wpedantic -Wshadow -Wfloat-conversion>)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION MATCHES "^13")
    # It sees an overflow in fmt 9's formatting of reals, where there is none.
    target_compile_options(${target} PRIVATE -Wno-array-bounds -Wno-stringop-overflow)
  endif()
  set_target_properties(${target} PROPERTIES COMPILE_WARNING_AS_ERROR ${BREAKEVEN_WERROR})
endfunction()

function(breakeven_hidden target)
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()

# breakeven_internal(<target> [TEST | OWN_FLAGS]) sets up code that may see the internal headers.
# TEST is for code that uses GoogleTest, and OWN_FLAGS for code that no precompiled header fits.
function(breakeven_internal target)
  cmake_parse_arguments(PARSE_ARGV 1 code "TEST;OWN_FLAGS" "" "")
  breakeven_warnings(${target})
  breakeven_hidden(${target})
  target_link_libraries(${target} PRIVATE breakeven_internal_headers)
  if(code_TEST)
    # The tests' own code is quicker to run unoptimized than to optimize.
    target_compile_options(${target} PRIVATE -O0)
    breakeven_compile_quickly(${target} test)
  elseif(NOT code_OWN_FLAGS)
    breakeven_compile_quickly(${target} library)
  endif()
endfunction()

# breakeven_layer(<name> SOURCES ... USES ...) makes the static library breakeven_<name>.
function(breakeven_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "SOURCES;USES")
  add_library(breakeven_${name} STATIC ${layer_SOURCES})
  breakeven_internal(breakeven_${name})
  target_link_libraries(breakeven_${name} PUBLIC ${layer_USES})
endfunction()

# Exports only the symbols that match the given patterns. Hidden visibility alone would still
# export the standard library's templates.
function(breakeven_exports target)
  set(script ${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
  file(CONFIGURE OUTPUT ${script} CONTENT "{ global: ${ARGN}; local: *; };\n" @ONLY)
  target_link_options(${target} PRIVATE LINKER:--version-script=${script})
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${script})
endfunction()

# Links the C++ runtime into a target that is loaded into other people's programs. Whichever copy of
# a shared one comes first is the only one that a process gets, and that must be the program's
# choice. A sanitizer's runtime needs the shared one. A missing symbol fails the link, since a
# module that cannot load would only leave every call on the CPU.
function(breakeven_seal target)
  if(NOT BREAKEVEN_SANITIZE)
    target_link_options(${target} PRIVATE
      -static-libstdc++ LINKER:--as-needed,--gc-sections,-z,defs)
  endif()
endfunction()

# Has a LIBRARY or a RUNTIME built and installed in a folder beside the library.
function(breakeven_place_module target kind folder)
  set_target_properties(${target} PROPERTIES
    BREAKEVEN_FOLDER ${folder} INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
  foreach(configuration "" ${CMAKE_BUILD_TYPE} ${CMAKE_CONFIGURATION_TYPES})
    string(TOUPPER "${kind}_OUTPUT_DIRECTORY_${configuration}" property)
    string(REGEX REPLACE "_$" "" property ${property})
    set_property(TARGET ${target} PROPERTY ${property} $<TARGET_FILE_DIR:breakeven>/${folder})
  endforeach()
  add_dependencies(breakeven_modules ${target})
endfunction()

# breakeven_module(<name> <entry> <source>...) is a module that is opened at run time, from the
# folder `breakeven` beside the library. sealed_<name> is <name> in that folder's `sealed`.
function(breakeven_module name entry)
  add_library(breakeven_${name} MODULE ${ARGN})
  breakeven_internal(breakeven_${name} OWN_FLAGS)
  breakeven_exports(breakeven_${name} ${entry}_*)
  set(folder breakeven)
  set(file ${name})
  if(name MATCHES "^sealed_(.*)")
    set(folder breakeven/sealed)
    set(file ${CMAKE_MATCH_1})
    breakeven_seal(breakeven_${name})
  endif()
  set_target_properties(breakeven_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${file})
  breakeven_place_module(breakeven_${name} LIBRARY ${folder})
endfunction()
