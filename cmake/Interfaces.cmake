# breakeven_entry_point(<macro> <name> <header>...) names the one symbol of a module for a digest of
# the headers that cross its interface, so that a module built for other headers is refused, with no
# number to remember to raise. entry_points.hpp defines <macro> as the symbol, and <macro>_NAME as
# its name. Comments and layout do not count.
set(entry_points "")
function(breakeven_entry_point macro name)
  set(text "")
  foreach(header IN LISTS ARGN ITEMS src/routines/call.hpp src/routines/names.hpp
                                     src/routines/scalar.hpp src/routines/storage.hpp
                                     include/breakeven/flags.hpp include/breakeven/errors.hpp)
    file(READ ${PROJECT_SOURCE_DIR}/${header} code)
    string(APPEND text "${code}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${header})
  endforeach()
  string(REGEX REPLACE "//[^\n]*|[ \r\n]" "" text "${text}")
  string(SHA256 digest "${text}")
  string(SUBSTRING ${digest} 0 8 digest)
  string(APPEND entry_points "#define ${macro} ${name}_${digest}\n"
                             "#define ${macro}_NAME \"${name}_${digest}\"\n")
  set(entry_points "${entry_points}" PARENT_SCOPE)
endfunction()

breakeven_entry_point(BREAKEVEN_BACKEND_ENTRY breakeven_backend
                      src/device/device.hpp src/device/instruments.hpp src/routines/item_findings.hpp
                      src/routines/survey.hpp)
breakeven_entry_point(BREAKEVEN_EIGEN_ENTRY breakeven_eigen_run src/host/eigen/entry.hpp)
# No symbol has this name. A client and a server compare it.
breakeven_entry_point(BREAKEVEN_PROTOCOL breakeven_protocol
                      src/remote/board.hpp src/remote/commands.cpp src/remote/commands.hpp
                      src/remote/messages.hpp src/device/device.hpp src/routines/family.hpp
                      src/remote/reach.hpp policy/gauge.hpp)
set(bridge_headers
    src/dropin/bridge.hpp src/dropin/settings.hpp src/system/forks.hpp src/basics/own_call.hpp
    policy/copy_sharing.hpp include/breakeven/dropin.h)
breakeven_entry_point(BREAKEVEN_BRIDGE_ENTRY breakeven_bridge ${bridge_headers})
breakeven_entry_point(BREAKEVEN_TAKEOVER_ENTRY breakeven_takeover
                      ${bridge_headers} src/dropin/takeover.hpp)
file(CONFIGURE OUTPUT generated/entry_points.hpp CONTENT "#pragma once\n\n${entry_points}" @ONLY)
