breakeven_layer(engine
  SOURCES calibrator.cpp decision.cpp engine.cpp job_routes.cpp measurements.cpp options.cpp
          router.cpp router_profile.cpp router_split.cpp shared_engine.cpp tally.cpp trace.cpp
  USES breakeven_residency)
