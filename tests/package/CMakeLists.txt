# A project that uses breakeven as anyone would. It is no part of breakeven's own build:
# scripts/check-package builds a copy of it elsewhere.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES C CXX)

if(BREAKEVEN_GIT)
  include(Fetch.cmake)
else()
  find_package(breakeven 0.1 REQUIRED)
endif()

add_executable(from_cpp from_cpp.cpp)
target_link_libraries(from_cpp PRIVATE breakeven::breakeven)

add_executable(from_c from_c.c)
target_link_libraries(from_c PRIVATE breakeven::blas)

install(TARGETS from_cpp)
