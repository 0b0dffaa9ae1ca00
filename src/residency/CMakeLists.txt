breakeven_layer(residency SOURCES residence.cpp resident_call.cpp USES breakeven_fleet)
