breakeven_layer(cache
  SOURCES history.cpp history_files.cpp measurements.cpp track_record.cpp
  USES breakeven_calibration)
