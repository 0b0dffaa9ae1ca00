breakeven_layer(policy
  SOURCES choose.cpp copy_sharing.cpp curve.cpp emulation.cpp gauge.cpp learning.cpp ledger.cpp
          model.cpp shapes.cpp split.cpp tiling.cpp
  USES breakeven_routines)
