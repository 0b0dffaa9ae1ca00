// Times breakeven beside its peers, interleaved in one run, and checks every result.
#include "bench/harness.hpp"

#include <CLI/CLI.hpp>

#include <iostream>
#include <map>

namespace be = breakeven;

int main(int argc, char** argv) try {
  be::bench::Settings settings;
  const std::map<std::string, void (*)(const be::bench::Settings&)> subjects{
      {"gemm", be::bench::compare_gemm},         {"solve", be::bench::compare_solve},
      {"resident", be::bench::compare_resident}, {"async", be::bench::compare_async},
      {"split", be::bench::compare_split},       {"batch", be::bench::compare_batch},
      {"link", be::bench::compare_link},         {"busy", be::bench::follow_busy_device},
      {"probe", be::bench::compare_probe},       {"layouts", be::bench::compare_layouts},
      {"served", be::bench::compare_served},     {"kept", be::bench::compare_kept}};
  std::string subject;
  CLI::App app("Times breakeven beside its peers, on pageable FP64 operands.");
  app.add_option("SUBJECT", subject)->required()->check(CLI::IsMember(subjects));
  app.add_option("SIZES", settings.sizes)->check(CLI::Range(16, 32768));
  app.add_option("--rounds", settings.rounds)->check(CLI::PositiveNumber);
  app.add_option("--box", settings.box_seconds, "Seconds for each contender at each size")
      ->check(CLI::PositiveNumber);
  app.add_flag("!--no-host", settings.with_host, "Leave out the host's BLAS, which then shows nan");
  CLI11_PARSE(app, argc, argv);
  subjects.at(subject)(settings);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
