breakeven_layer(device SOURCES loader.cpp pci_link.cpp USES breakeven_host)
target_compile_definitions(breakeven_device PRIVATE BREAKEVEN_DEFAULT_BACKEND="cuda")
