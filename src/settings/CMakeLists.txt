breakeven_layer(settings SOURCES decision.cpp options.cpp USES breakeven_routines breakeven_system)
