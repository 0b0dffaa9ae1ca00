breakeven_layer(engine
  SOURCES calibrator.cpp device_verdicts.cpp engine.cpp host_gauge.cpp job_routes.cpp router.cpp
          router_keep.cpp router_plan.cpp router_split.cpp shared_engine.cpp sign_rule.cpp starter.cpp
  USES breakeven_cache breakeven_residency breakeven_tracing)
