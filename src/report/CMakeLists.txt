breakeven_layer(report
  SOURCES advice.cpp assembly.cpp circumstances.cpp report.cpp report_text.cpp
  USES breakeven_engine)
target_compile_definitions(breakeven_report PRIVATE BREAKEVEN_VERSION="${PROJECT_VERSION}")
