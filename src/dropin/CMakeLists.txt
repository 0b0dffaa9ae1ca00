breakeven_layer(dropin
  SOURCES bridge.cpp census_calibration.cpp routers.cpp shared_copies.cpp
  USES breakeven_report)
target_sources(breakeven PRIVATE $<TARGET_OBJECTS:breakeven_dropin>)
target_link_libraries(breakeven PRIVATE breakeven_page)

# The same objects again, for programs that have not loaded libbreakeven themselves.
breakeven_module(sealed_core breakeven_bridge $<TARGET_OBJECTS:breakeven_dropin>)
target_link_libraries(breakeven_sealed_core PRIVATE breakeven_page breakeven_report)
target_link_options(breakeven_sealed_core PRIVATE LINKER:-z,nodelete)
set_target_properties(breakeven_sealed_core PROPERTIES OUTPUT_NAME ${sealed_core_name})

add_executable(breakeven_symbol_writer symbol_writer.cpp)
breakeven_internal(breakeven_symbol_writer OWN_FLAGS)
breakeven_seal(breakeven_symbol_writer)
target_link_libraries(breakeven_symbol_writer PRIVATE breakeven_routines)
set_target_properties(breakeven_symbol_writer PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)
add_custom_command(OUTPUT symbols.cpp
  COMMAND breakeven_symbol_writer symbols.cpp DEPENDS breakeven_symbol_writer)

# It needs only the C library, so it can be preloaded into any program. Constructors run in the order
# of the files, and launch.cpp's needs all the others.
add_library(breakeven_blas SHARED
  c_api.cpp census.cpp copy.cpp copy_symbols.cpp core.cpp decode.cpp doors.cpp entry.cpp
  gemm_batches.cpp libraries.cpp linpack_symbols.cpp loading.cpp
  narrowing.cpp objects.cpp rebinding.cpp takeover.cpp unloading.cpp work_space.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/symbols.cpp launch.cpp)
add_library(breakeven::blas ALIAS breakeven_blas)
breakeven_internal(breakeven_blas OWN_FLAGS)
breakeven_exports(breakeven_blas breakeven_* [sdcz]*_ cblas_* scipy_* dlclose __gmon_start__)
breakeven_seal(breakeven_blas)
# With no handlers in its frames, the program's unwinder never meets the copy that is linked in.
target_compile_options(breakeven_blas PRIVATE -fno-exceptions)
if(BREAKEVEN_PRECOMPILE)
  target_precompile_headers(breakeven_blas PRIVATE entry.hpp)
endif()
if(NOT BREAKEVEN_SANITIZE)
  target_link_options(breakeven_blas PRIVATE -static-libgcc)
endif()
target_compile_definitions(breakeven_blas PRIVATE
  $<TARGET_PROPERTY:breakeven_host,INTERFACE_COMPILE_DEFINITIONS>
  BREAKEVEN_SONAME="$<TARGET_SONAME_FILE_NAME:breakeven>")
target_include_directories(breakeven_blas INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(breakeven_blas PRIVATE ${CMAKE_DL_LIBS})
# A linker would drop the program's own BLAS, since the drop-in defines the same symbols first.
target_link_options(breakeven_blas PRIVATE LINKER:-z,nodelete INTERFACE LINKER:--no-as-needed)
set_target_properties(breakeven_blas PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} EXPORT_NAME blas)
add_dependencies(breakeven_blas breakeven)

breakeven_module(watch [sdcz]* watch.cpp)
breakeven_seal(breakeven_watch)
target_compile_options(breakeven_watch PRIVATE -fno-exceptions)
target_link_libraries(breakeven_watch PRIVATE ${CMAKE_DL_LIBS})
if(NOT BREAKEVEN_SANITIZE)
  target_link_options(breakeven_watch PRIVATE -static-libgcc)
endif()

breakeven_module(panel pilaenv panel.cpp)
breakeven_seal(breakeven_panel)
