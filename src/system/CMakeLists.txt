breakeven_layer(system
  SOURCES affinity.cpp descriptor.cpp detached.cpp files.cpp forks.cpp guards.cpp launcher.cpp
          machine.cpp mappings.cpp marks.cpp module.cpp openmp_places.cpp own_cuda.cpp
          page_guard.cpp parallel.cpp pins.cpp rest_at_fork.cpp rivals.cpp roster.cpp watch.cpp
  USES breakeven_basics Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(breakeven_system PUBLIC
  BREAKEVEN_SEALED_CORE="${sealed_core_name}.so"
  BREAKEVEN_DROPIN_SONAME="libbreakeven_blas.so.${PROJECT_VERSION_MAJOR}")
