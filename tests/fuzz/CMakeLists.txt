# libFuzzer needs Clang, so scripts/fuzz links the program. This keeps it compiling, and linted.
add_library(inputs_fuzzer OBJECT inputs_fuzzer.cpp)
breakeven_internal(inputs_fuzzer)
