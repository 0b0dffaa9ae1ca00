# Two ways to spend less time on the standard library: parse it once, in a precompiled header; and
# with BREAKEVEN_UNITY compile each target as one file, which also instantiates its templates once.
# Two sources of one target must therefore not define the same name, even in an unnamed namespace.

# Without <iostream>, which would give the drop-in a static constructor.
set(BREAKEVEN_STANDARD_HEADERS
    <algorithm> <array> <atomic> <chrono> <cmath> <complex> <condition_variable> <deque>
    <filesystem> <fstream> <functional> <map> <memory> <mutex> <numeric> <optional> <set> <span>
    <sstream> <string> <thread> <unordered_map> <vector>)

# Without this, ccache passes over every source that uses a precompiled header.
if(BREAKEVEN_PRECOMPILE AND CMAKE_CXX_COMPILER_LAUNCHER MATCHES "(^|/)ccache$")
  list(PREPEND CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_SLOPPINESS=pch_defines,time_macros)
endif()

# breakeven_precompile(<name> <header>...) makes the target breakeven_<name>_pch, whose precompiled
# header serves any target with the same options.
function(breakeven_precompile name)
  set(target breakeven_${name}_pch)
  file(CONFIGURE OUTPUT ${target}.cpp CONTENT "")
  add_library(${target} OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/${target}.cpp)
  breakeven_hidden(${target})
  breakeven_warnings(${target})  # -Wpedantic changes the predefined macros.
  target_precompile_headers(${target} PRIVATE ${BREAKEVEN_STANDARD_HEADERS} ${ARGN})
endfunction()

# Compiles a target as one file, and with the precompiled header <name>, as the options allow.
function(breakeven_compile_quickly target name)
  if(BREAKEVEN_UNITY)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
      UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
    # One source would seem to shadow another's names. The other builds have this warning.
    target_compile_options(${target} PRIVATE -Wno-shadow)
  endif()
  if(BREAKEVEN_PRECOMPILE)
    # A program would get -fPIE, which the header was not compiled with.
    target_compile_options(${target} PRIVATE -fPIC)
    target_precompile_headers(${target} REUSE_FROM breakeven_${name}_pch)
  endif()
endfunction()
