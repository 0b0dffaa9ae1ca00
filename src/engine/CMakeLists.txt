breakeven_layer(engine
  SOURCES calibrator.cpp decision.cpp device_verdicts.cpp engine.cpp history.cpp history_files.cpp
          host_gauge.cpp job_routes.cpp measurements.cpp options.cpp preparation.cpp router.cpp
          router_profile.cpp router_split.cpp router_start.cpp shared_engine.cpp sign_rule.cpp
          tally.cpp trace.cpp track_record.cpp
  USES breakeven_residency)
