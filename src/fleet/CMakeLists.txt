breakeven_layer(fleet
  SOURCES card_search.cpp device_slot.cpp exit_gate.cpp fleet.cpp idle_watch.cpp
  USES breakeven_calibration breakeven_remote)
