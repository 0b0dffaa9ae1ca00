breakeven_test(transfer GPU
  SOURCES chunks_test.cpp copy_crew_test.cpp pool_test.cpp runtime_test.cpp
  USES breakeven_transfer)
breakeven_test(transfer_failures SOURCES failure_test.cpp USES breakeven_transfer)
