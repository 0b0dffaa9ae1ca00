breakeven_layer(basics SOURCES formatted.cpp)
