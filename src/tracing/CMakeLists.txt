breakeven_layer(tracing SOURCES tally.cpp trace.cpp USES breakeven_fleet breakeven_settings)
