#include "cli/trace_reader.hpp"

#include "basics/formatted.hpp"

#include <breakeven/errors.hpp>

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <set>
#include <system_error>
#include <vector>

namespace breakeven::cli {
namespace {

constexpr int known_trace_version = 1;
constexpr std::string_view record_start = R"({"version":)";
constexpr std::streamsize longest_line = 1 << 16;

bool starts_like_a_record(std::string_view text) {
  return text.starts_with(record_start.substr(0, text.size()));
}

/// Whether `line` is at most a stump, and all that follows is zeros. A node that crashes can leave
/// a file so.
bool ends_in_zeros(std::string_view line, std::istream& rest) {
  const std::size_t length = line.find_last_not_of('\0') + 1;
  return length < line.size() && starts_like_a_record(line.substr(0, length)) &&
         std::all_of(std::istreambuf_iterator<char>(rest), {}, [](char c) { return c == 0; });
}

bool is_routine_name(const nlohmann::json& value) {
  return value.is_string() &&
         std::ranges::all_of(value.get_ref<const std::string&>(),
                             [](unsigned char letter) { return std::isgraph(letter) != 0; });
}

/// Empty if it is a record of a call.
std::string problem_with(const nlohmann::json& record) {
  if (!record.is_object() || !record.contains("version") || !record.contains("op")) {
    return "this is not a line of a BREAKEVEN_TRACE file";
  }
  const nlohmann::json& version = record["version"];
  if (version != known_trace_version) {
    return formatted("its version is {}, and this command reads version {}",
                     version.is_number() ? version.dump() : "no number", known_trace_version);
  }
  const auto field = [&](const char* name) {
    return record.contains(name) && record[name].is_primitive() ? record[name] : nlohmann::json();
  };
  if (!is_routine_name(field("op"))) {
    return R"("op" must be the name of a routine)";
  }
  if (const auto side = field("side"); side != "cpu" && side != "gpu" && side != "split") {
    return R"("side" must be cpu, gpu or split)";
  }
  if (const auto seconds = field("seconds"); !seconds.is_number() || seconds < 0) {
    return R"("seconds" must be a time)";
  }
  for (const char* name : {"rank", "calls"}) {
    if (record.contains(name) && (!field(name).is_number_unsigned() || field(name) > INT32_MAX)) {
      return formatted(R"("{}" must be a count)", name);
    }
  }
  return {};
}

int read_trace(const std::string& file, const std::function<void(const nlohmann::json&)>& take) {
  std::ifstream in(file);
  std::vector<char> buffer(longest_line);
  std::int64_t number = 1;
  const auto refusal = [&](const std::string& problem) {
    return Error(formatted("{}:{}: {}", file, number, problem));
  };
  int torn = 0;
  for (; in.getline(buffer.data(), longest_line); ++number) {
    std::string_view line(buffer.data(), in.gcount() - (in.eof() ? 0 : 1));
    if (line.find_first_not_of(" \t\r") == std::string_view::npos) {
      continue;
    }
    auto record = nlohmann::json::parse(line, nullptr, false);
    // In a shared file, the next process appends its record to the stump.
    if (const std::size_t last = line.rfind(record_start);
        record.is_discarded() && last != 0 && last != std::string_view::npos &&
        starts_like_a_record(line.substr(0, last))) {
      ++torn;
      line.remove_prefix(last);
      record = nlohmann::json::parse(line, nullptr, false);
    }
    if (record.is_discarded() && in.eof() &&
        (starts_like_a_record(line) || (number > 1 && ends_in_zeros(line, in)))) {
      return torn + 1;
    }
    if (const std::string problem = problem_with(record); !problem.empty()) {
      throw refusal(problem);
    }
    try {
      take(record);
    } catch (const nlohmann::json::exception& error) {
      throw refusal(formatted("a field is missing or of the wrong type: {}", error.what()));
    }
  }
  if (!in.is_open() || in.bad()) {
    throw Error(formatted("cannot read {}: {}", file, std::generic_category().message(errno)));
  }
  if (!in.eof()) {
    if (number > 1 && ends_in_zeros({buffer.data(), buffer.size() - 1}, in)) {
      return torn + 1;
    }
    throw refusal("the line is too long for a BREAKEVEN_TRACE file");
  }
  return torn;
}

}  // namespace

int read_traces(const std::vector<std::string>& files,
                const std::function<void(const nlohmann::json&)>& take) {
  int torn_records = 0;
  std::set<std::filesystem::path> seen;
  for (const std::string& file : files) {
    std::error_code error;
    if (const auto path = std::filesystem::canonical(file, error);
        !error && !seen.insert(path).second) {
      continue;
    }
    const int torn = read_trace(file, take);
    if (torn > 0) {
      std::cerr << formatted(
          "breakeven: {}: left out {} cut short\n", file,
          torn == 1 ? "a record that was" : formatted("{} records that were", torn));
    }
    torn_records += torn;
  }
  return torn_records;
}

}  // namespace breakeven::cli
