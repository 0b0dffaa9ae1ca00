breakeven_layer(cache
  SOURCES history.cpp history_files.cpp measurements.cpp
  USES breakeven_calibration)
