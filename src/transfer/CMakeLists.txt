breakeven_layer(transfer
  SOURCES chunks.cpp copy_${BREAKEVEN_PROCESSOR}.cpp copy_crew.cpp events.cpp host_memory.cpp pool.cpp
          relax_${BREAKEVEN_PROCESSOR}.cpp runtime.cpp runtime_dma.cpp team.cpp
  USES breakeven_device)
