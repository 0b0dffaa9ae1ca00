breakeven_layer(routines SOURCES family.cpp USES breakeven_basics)
