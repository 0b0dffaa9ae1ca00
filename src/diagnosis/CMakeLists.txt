# Linked into the command, not into the library that programs load.
breakeven_layer(diagnosis
  SOURCES bandwidths.cpp file_read.cpp latencies.cpp pages.cpp peer_copies.cpp probe.cpp rig.cpp
          statistics.cpp
  USES breakeven_calibration)
