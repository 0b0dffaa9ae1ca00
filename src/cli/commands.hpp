#pragma once

#include <breakeven/view.hpp>

#include <optional>
#include <string>
#include <vector>

// Each command returns the exit code, or throws Error.
namespace breakeven::cli {

/// A program and its arguments.
using Command = std::vector<std::string>;

/// Which machine and BLAS a command is about. With nothing set, this machine and the system's.
struct Subject {
  std::string profile;
  /// A part of the BLAS's name.
  std::string blas;
  /// Or traces, of whose libraries the one with the most time is meant.
  std::vector<std::string> traces;
};

struct ReportArguments {
  bool json = false;
  bool require_gpu = false;
  Subject subject;
  std::string html;
};

struct ProbeArguments {
  bool json = false;
  std::optional<std::string> size;
  std::string folder;
};

struct CalibrateArguments {
  bool thorough = false;
  Command program;
};

struct ExplainArguments {
  std::string routine;
  std::vector<Index> sizes;
  Subject subject;
  bool positive_definite = false;
  bool accumulates = false;
  bool pinned = false;
  std::int64_t uses = 1;
  bool from_right = false;
  std::int64_t batch = 1;
  bool json = false;
};

struct RunArguments {
  bool summary = false;
  std::optional<std::string> start;
  std::optional<std::string> panel;
  std::string profile;
  Command program;
};

struct ServeArguments {
  bool status = false;
  bool stop = false;
};

struct SummaryArguments {
  std::vector<std::string> files;
  bool json = false;
};

int report(const ReportArguments& arguments);
int calibrate(const CalibrateArguments& arguments);
int probe(const ProbeArguments& arguments);
int explain(const ExplainArguments& arguments);
int run(const RunArguments& arguments);
int serve(const ServeArguments& arguments);
int summary(const SummaryArguments& arguments);

}  // namespace breakeven::cli
