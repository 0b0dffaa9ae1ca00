breakeven_test(policy
  SOURCES choose_test.cpp copy_sharing_test.cpp curve_test.cpp emulation_test.cpp
          family_test.cpp keeping_test.cpp learning_test.cpp ledger_test.cpp machines.cpp
          methods_test.cpp presumed_test.cpp shapes_test.cpp specs_test.cpp split_test.cpp tiling_test.cpp
          turning_test.cpp
  USES breakeven_policy)
