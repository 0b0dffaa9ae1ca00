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

find_library(blas NAMES openblas blas libopenblas.so.0 libblas.so.3 REQUIRED)
add_executable(from_c from_c.c)
target_link_libraries(from_c PRIVATE breakeven::blas ${blas})

# For `breakeven run`: it has the header, but links only a BLAS.
add_executable(unlinked from_c.c)
target_compile_definitions(unlinked PRIVATE BREAKEVEN_OPTIONAL)
target_compile_options(unlinked PRIVATE -fPIC)
target_include_directories(unlinked PRIVATE
  $<TARGET_PROPERTY:breakeven::blas,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(unlinked PRIVATE ${blas})

install(TARGETS from_cpp)
