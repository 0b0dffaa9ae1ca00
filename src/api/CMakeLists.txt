breakeven_layer(api
  SOURCES admission.cpp async.cpp batch_factorizations.cpp batch_operands.cpp batch_products.cpp
          context.cpp decompose.cpp decompositions.cpp eigenproblems.cpp functions.cpp operands.cpp
          products.cpp queue.cpp resident_api.cpp reusable.cpp signs.cpp solvers.cpp
          transfer_api.cpp vectors.cpp
  USES breakeven_report)

# These layers define public names that nothing else in the library refers to.
add_library(breakeven SHARED $<TARGET_OBJECTS:breakeven_api> $<TARGET_OBJECTS:breakeven_report>
                             $<TARGET_OBJECTS:breakeven_settings>)
add_library(breakeven::breakeven ALIAS breakeven)
target_link_libraries(breakeven PRIVATE breakeven_engine)
target_include_directories(breakeven INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(breakeven INTERFACE cxx_std_20)
# Its threads and exit handlers outlive a dlclose().
target_link_options(breakeven PRIVATE LINKER:-z,nodelete)
# Its structs gain fields in a minor release, so each has a soname, and can be installed beside others.
set_target_properties(breakeven PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
breakeven_exports(breakeven breakeven_* _ZN9breakeven* _ZNK9breakeven* _ZT?N9breakeven*)
add_dependencies(breakeven breakeven_modules)
