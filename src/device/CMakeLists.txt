breakeven_layer(device SOURCES loader.cpp nvidia_driver.cpp nvidia_libraries.cpp pci_link.cpp
  USES breakeven_host)
target_compile_definitions(breakeven_device PRIVATE BREAKEVEN_DEFAULT_BACKEND="cuda"
  BREAKEVEN_CUDA_MAJOR=$<IF:$<BOOL:${BREAKEVEN_HAS_CUDA}>,${CUDAToolkit_VERSION_MAJOR},0>)
