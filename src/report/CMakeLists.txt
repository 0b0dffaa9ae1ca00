breakeven_layer(report
  SOURCES advice.cpp assembly.cpp circumstances.cpp report.cpp report_text.cpp
  USES breakeven_engine)
target_compile_definitions(breakeven_report PRIVATE BREAKEVEN_VERSION="${PROJECT_VERSION}")

# The command and the drop-in's core each have a copy, so the library need not export it.
breakeven_layer(page
  SOURCES page/chart.cpp page/curves.cpp page/page.cpp page/sides.cpp
  USES breakeven_policy)
