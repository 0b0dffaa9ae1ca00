# Several programs call these, and they are slow to compile.
add_library(breakeven_checks STATIC
  batch_checks.cpp decomposition_checks.cpp product_checks.cpp solver_checks.cpp)
breakeven_internal(breakeven_checks TEST)
target_link_libraries(breakeven_checks PUBLIC breakeven GTest::gtest ${CMAKE_DL_LIBS})

breakeven_test(routines GPU SOURCES products_test.cpp solvers_test.cpp USES breakeven_checks)
breakeven_test(decompositions GPU
  SOURCES algorithms_test.cpp decompositions_test.cpp eigenproblems_test.cpp functions_test.cpp
          hard_matrices_test.cpp pivoting_test.cpp signs_test.cpp
  USES breakeven_checks)
breakeven_test(methods GPU
  SOURCES emulation_test.cpp lu_test.cpp methods_test.cpp USES breakeven_checks)
breakeven_test(resident GPU SOURCES batches_test.cpp resident_test.cpp USES breakeven_checks)
breakeven_test(operands GPU
  SOURCES blocked_test.cpp large_test.cpp numerics_test.cpp strides_test.cpp traffic_test.cpp
  USES breakeven_checks)
breakeven_test(recovery SOURCES property_test.cpp recovery_test.cpp USES breakeven_checks)
breakeven_test(every_family SOURCES every_family_test.cpp USES breakeven_api)
breakeven_test(trials GPU SOURCES trials_test.cpp USES breakeven_api)
