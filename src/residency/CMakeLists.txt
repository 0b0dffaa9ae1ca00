breakeven_layer(residency SOURCES keeper.cpp residence.cpp resident_call.cpp USES breakeven_fleet)
