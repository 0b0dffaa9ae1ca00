breakeven_layer(fleet
  SOURCES device_slot.cpp exit_gate.cpp fleet.cpp idle_watch.cpp
  USES breakeven_calibration)
