# libFuzzer needs Clang, so scripts/fuzz links the programs. This keeps them compiling, and linted.
foreach(name inputs commands)
  add_library(${name}_fuzzer OBJECT ${name}_fuzzer.cpp)
  breakeven_internal(${name}_fuzzer)
endforeach()
