#include "cli/commands.hpp"
#include "system/module.hpp"

#include <breakeven/context.hpp>

#include <CLI/CLI.hpp>

#include <algorithm>
#include <cctype>
#include <iostream>

namespace {

namespace cli = breakeven::cli;

constexpr int failure = 1;
constexpr int misuse = 2;

/// Takes the program off the end of the command line, so that its arguments are never parsed as
/// ours. It starts after `--`, or at the first word that is neither an option nor its value.
cli::Command split_off_program(std::vector<std::string>& words) {
  if (words.empty() || (words[0] != "run" && words[0] != "calibrate")) {
    return {};
  }
  auto first = words.begin() + 1;
  while (first != words.end() && first->starts_with('-') && *first != "--") {
    const bool has_value = *first == "--profile" || *first == "--start" || *first == "--panel";
    first += has_value && first + 1 != words.end() ? 2 : 1;
  }
  cli::Command program(first + (first != words.end() && *first == "--" ? 1 : 0), words.end());
  words.erase(first, words.end());
  return program;
}

/// An unset shell variable must neither turn an option off nor make the next one its value.
std::string is_named(const std::string& path) {
  if (path.starts_with("--")) {
    return "expected a name, not the option " + path;
  }
  return path.empty() ? "the name is empty" : "";
}

/// CLI11 would take a leading zero to mean octal.
std::string as_decimal(std::string& number) {
  const std::size_t start = std::min(number.find_first_not_of("+- "), number.size());
  while (number.size() > start + 1 && number[start] == '0' &&
         std::isdigit(static_cast<unsigned char>(number[start + 1])) != 0) {
    number.erase(start, 1);
  }
  return "";
}

void add_subject(CLI::App& command, cli::Subject& subject) {
  command.add_option("--profile", subject.profile, "A profile, which may be another machine's")
      ->check(is_named)
      ->type_name("FILE");
  command.add_option("--blas", subject.blas, "Show the measured BLAS that has this in its name")
      ->check(is_named)
      ->type_name("NAME");
  command.add_option("--trace", subject.traces, "Show the BLAS that these traces used")
      ->check(is_named)
      ->type_name("FILES");
}

int parse_and_run(std::vector<std::string> words) {
  const cli::Command program = split_off_program(words);
  CLI::App app("Runs dense linear algebra on whichever of the CPU and GPU finishes first.",
               "breakeven");
  app.set_version_flag("--version", "breakeven " + std::string(breakeven::version()));
  app.require_subcommand(0, 1);
  int code = 0;

  cli::ReportArguments report;
  CLI::App* command = app.add_subcommand("report", "Print the calibration report");
  command->add_flag("--json", report.json, "As JSON, with every curve");
  command->add_flag("--require-gpu", report.require_gpu, "Fail if no GPU is in use");
  add_subject(*command, report.subject);
  command->add_option("--html", report.html, "Also write a page with charts, and the traces' time")
      ->check(is_named)
      ->type_name("FILE");
  command->callback([&] { code = cli::report(report); });

  cli::CalibrateArguments calibrate{.program = program};
  command = app.add_subcommand("calibrate", "Measure again and save the profile");
  command->footer("With `-- PROGRAM ...`, runs it and then measures each BLAS that it loaded.");
  command->add_flag("--thorough", calibrate.thorough, "Every routine and type, at larger sizes");
  command->callback([&] { code = cli::calibrate(calibrate); });

  cli::ExplainArguments explain;
  command = app.add_subcommand("explain", "Show both predictions for a call, and the choice");
  command->footer("Examples: explain gemm 4096 4096 512; explain solve 8192 1; explain zpotrf 900");
  command->add_option("ROUTINE", explain.routine, "FP64, unless it starts with a type letter")
      ->required();
  command->add_option("SIZES", explain.sizes, "In BLAS's order; for a solver, N NRHS")
      ->transform(CLI::Validator(as_decimal, ""))
      ->required();
  add_subject(*command, explain.subject);
  command->add_flag("--positive-definite", explain.positive_definite, "Solve by Cholesky");
  command->add_flag("--accumulate", explain.accumulates, "beta is not 0");
  command->add_flag("--pinned", explain.pinned, "The operands are in pinned memory");
  command->add_option("--batch", explain.batch, "The items of a batched routine")
      ->transform(CLI::Validator(as_decimal, ""));
  command->add_option("--uses", explain.uses, "The calls that read its largest input unchanged")
      ->transform(CLI::Validator(as_decimal, ""));
  command->add_flag("--right", explain.from_right, "The square matrix is on the right");
  command->add_flag("--json", explain.json, "As JSON");
  command->callback([&] { code = cli::explain(explain); });

  cli::RunArguments run{.start = {}, .panel = {}, .profile = {}, .program = program};
  command = app.add_subcommand("run", "Run an unchanged program with its BLAS and LAPACK routed");
  command->footer("The program follows the options: breakeven run --summary -- python fit.py");
  command->add_flag("--summary", run.summary, "Print where each routine ran, and the time saved");
  command->add_option("--start", run.start, "When the GPU starts: auto or now")
      ->check(is_named)
      ->type_name("WHEN");
  command->add_option("--panel", run.panel, "Widen ScaLAPACK's panels from 32, as to 4096")
      ->type_name("WIDTH");
  command
      ->add_option("--profile", run.profile, "Estimate what a profile's GPU, or h200, would save")
      ->check(is_named)
      ->type_name("FILE");
  command->callback([&] { code = cli::run(run); });

  cli::ServeArguments serve;
  command =
      app.add_subcommand("serve", "Keep the GPU server warm, so that programs start at speed");
  command->add_flag("--status", serve.status, "Show the servers that are running")
      ->excludes(command->add_flag("--stop", serve.stop, "End them"));
  command->callback([&] { code = cli::serve(serve); });

  cli::SummaryArguments summary;
  command = app.add_subcommand("summary", "Add up traces, by routine and by MPI rank");
  command->add_option("FILES", summary.files, "Files written through BREAKEVEN_TRACE")->required();
  command->add_flag("--json", summary.json, "As JSON");
  command->callback([&] { code = cli::summary(summary); });

  cli::ProbeArguments probe;
  command = app.add_subcommand("probe", "Measure each GPU's link and memory in detail");
  command->add_flag("--json", probe.json, "As JSON");
  command->add_option("--size", probe.size, "The largest copy, such as 32M; 128M by default")
      ->type_name("SIZE");
  command->add_option("--folder", probe.folder, "Also time reading a scratch file there to the GPU")
      ->check(is_named)
      ->type_name("FOLDER");
  command->callback([&] { code = cli::probe(probe); });

  try {
    std::ranges::reverse(words);
    app.parse(words);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : misuse;
  }
  if (app.get_subcommands().empty()) {
    std::cerr << app.help();
    return misuse;
  }
  return code;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    breakeven::system::find_modules_beside(breakeven::version().data());
    const int code = parse_and_run({argv + 1, argv + argc});
    if (!std::cout.flush()) {
      throw breakeven::Error("cannot write the output");
    }
    return code;
  } catch (const std::exception& error) {
    std::cerr << "breakeven: " << error.what() << '\n';
    return dynamic_cast<const breakeven::InvalidArgument*>(&error) != nullptr ? misuse : failure;
  }
}
