add_executable(breakeven_server
  background.cpp card.cpp cards.cpp executor.cpp holdings.cpp kernel_loader.cpp listener.cpp
  main.cpp server.cpp session.cpp)
breakeven_internal(breakeven_server)
target_link_libraries(breakeven_server PRIVATE breakeven_calibration breakeven_remote)
set_target_properties(breakeven_server PROPERTIES OUTPUT_NAME breakeven-server)
breakeven_place_module(breakeven_server RUNTIME breakeven)

# It inherits its first client's LD_LIBRARY_PATH, which may lead to a C++ runtime that is too old. A
# run path of the old kind comes before that.
if(NOT CMAKE_EXE_LINKER_FLAGS MATCHES -static-libstdc)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libstdc++.so.6
                  OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  file(REAL_PATH ${runtime} runtime)
  cmake_path(GET runtime PARENT_PATH runtime_folder)
  target_link_options(breakeven_server PRIVATE LINKER:--disable-new-dtags,-rpath,${runtime_folder})
endif()
