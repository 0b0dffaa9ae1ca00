breakeven_test(diagnosis GPU
  SOURCES advice_test.cpp pci_link_test.cpp probe_test.cpp
  USES breakeven_diagnosis breakeven_report)
