#include "basics/formatted.hpp"
#include "routines/family.hpp"
#include "routines/methods.hpp"
#include "settings/variable_names.hpp"
#include "system/machine.hpp"

#include <breakeven/options.hpp>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>

namespace breakeven {
namespace {

std::string_view trimmed(std::string_view text) {
  const auto is_space = [](unsigned char c) { return std::isspace(c) != 0; };
  while (!text.empty() && is_space(text.front())) {
    text.remove_prefix(1);
  }
  while (!text.empty() && is_space(text.back())) {
    text.remove_suffix(1);
  }
  return text;
}

std::string normalized(std::string_view text) {
  std::string word(trimmed(text));
  std::ranges::transform(word, word.begin(),
                         [](unsigned char c) { return c == '-' ? '_' : std::tolower(c); });
  return word;
}

template <class T>
T one_of(std::string_view text, std::initializer_list<std::pair<std::string_view, T>> choices,
         const char* expected) {
  const std::string word = normalized(text);
  for (const auto& [name, value] : choices) {
    if (name == word) {
      return value;
    }
  }
  throw InvalidArgument(formatted("expected {}", expected));
}

int count(std::string_view text) {
  constexpr int most = 1 << 20;
  text = trimmed(text);
  int value = -1;
  if (std::from_chars(text.begin(), text.end(), value).ptr != text.end() || value < 0 ||
      value > most) {
    throw InvalidArgument(formatted("expected a whole number from 0 to {}", most));
  }
  return value;
}

MemoryBudget amount(std::string_view text) {
  text = trimmed(text);
  double number = -1;
  const char* end = std::from_chars(text.begin(), text.end(), number).ptr;
  const std::string unit = normalized({end, text.end()});
  if (std::isgreater(number, 0) && std::islessequal(number, 100) && unit == "%") {
    return {.share = number / 100};
  }
  std::size_t scale = unit.empty() || unit == "b" ? 1 : 0;
  for (std::size_t power = 1; power <= 4; ++power) {
    const std::string prefix(1, "kmgt"[power - 1]);
    if (unit == prefix || unit == prefix + "b" || unit == prefix + "ib") {
      scale = std::size_t{1} << (10 * power);
    }
  }
  if (scale == 0 || !std::isgreaterequal(number, 0) || number > 1e18 / static_cast<double>(scale)) {
    throw InvalidArgument("expected a size such as 512M, 2GiB or 40%");
  }
  return {.bytes = static_cast<std::size_t>(number * static_cast<double>(scale))};
}

double seconds_or_never(std::string_view text) {
  if (normalized(text) == "never") {
    return INFINITY;
  }
  text = trimmed(text);
  double number = -1;
  const char* end = std::from_chars(text.begin(), text.end(), number).ptr;
  const std::string unit = normalized({end, text.end()});
  if (!std::isgreaterequal(number, 0) || !(unit.empty() || unit == "s")) {
    throw InvalidArgument("expected seconds, such as 30 or 0.5, or never");
  }
  return number;
}

std::optional<std::vector<int>> device_list(std::string_view text) {
  if (normalized(text) == "all") {
    return std::nullopt;
  }
  std::vector<int> devices;
  for (std::size_t begin = 0; normalized(text) != "none" && begin <= text.size();) {
    const std::size_t end = std::min(text.find(',', begin), text.size());
    try {
      devices.push_back(count(text.substr(begin, end - begin)));
    } catch (const InvalidArgument&) {
      throw InvalidArgument("expected all, none, or indices such as 0,2");
    }
    begin = end + 1;
  }
  return devices;
}

bool on_or_off(std::string_view text) {
  return one_of<bool>(text,
                      {{"1", true},
                       {"on", true},
                       {"true", true},
                       {"yes", true},
                       {"0", false},
                       {"off", false},
                       {"false", false},
                       {"no", false}},
                      "1 or 0");
}

struct Variable {
  const char* name;
  void (*set)(Options& options, std::string_view value);
};

using Text = std::string_view;

// clang-format off
constexpr std::array<Variable, 20> variables{{
  {"BREAKEVEN_MODE", [](Options& o, Text v) {
     o.mode = one_of<Mode>(v, {{"auto", Mode::automatic},
                               {"cpu", Mode::cpu}, {"gpu", Mode::gpu}}, "auto, cpu or gpu");
   }},
  {"BREAKEVEN_PROFILE", [](Options& o, Text v) { o.profile = v; }},
  {"BREAKEVEN_DEVICES", [](Options& o, Text v) { o.devices = device_list(v); }},
  {"BREAKEVEN_DEVICE_MEMORY", [](Options& o, Text v) { o.device_memory = amount(v); }},
  {"BREAKEVEN_PINNED_MEMORY", [](Options& o, Text v) { o.pinned_memory = amount(v); }},
  {"BREAKEVEN_THREADS", [](Options& o, Text v) { o.threads = count(v); }},
  {"BREAKEVEN_REPRODUCIBLE", [](Options& o, Text v) { o.reproducible = on_or_off(v); }},
  {"BREAKEVEN_TRACE", [](Options& o, Text v) { o.trace = v; }},
  {"BREAKEVEN_BACKEND", [](Options& o, Text v) { o.backend = v; }},
  {"BREAKEVEN_CALIBRATE", [](Options& o, Text v) {
     o.calibrate = one_of<Calibrate>(v, {{"at_start", Calibrate::at_start},
                                         {"on_demand", Calibrate::on_demand},
                                         {"never", Calibrate::never}},
                                     "at_start, on_demand or never");
   }},
  {"BREAKEVEN_ROUTINES", [](Options& o, Text v) { parse_family_set(v); o.routines = v; }},
  {"BREAKEVEN_TILE", [](Options& o, Text v) { o.tile = count(v); }},
  {"BREAKEVEN_CHUNK", [](Options& o, Text v) { o.chunk = amount(v).of(std::size_t{2} << 20); }},
  {"BREAKEVEN_IDLE_SECONDS", [](Options& o, Text v) { o.idle_seconds = seconds_or_never(v); }},
  {"BREAKEVEN_SIGNS", [](Options& o, Text v) {
     o.signs = one_of<Signs>(v, {{"auto", Signs::automatic}, {"any", Signs::any},
                                 {"canonical", Signs::canonical}}, "auto, any or canonical");
   }},
  {"BREAKEVEN_METHOD", [](Options& o, Text v) { parse_method_set(v); o.method = v; }},
  {"BREAKEVEN_START", [](Options& o, Text v) {
     o.start = one_of<Start>(v, {{"auto", Start::automatic}, {"now", Start::now}}, "auto or now");
   }},
  {"BREAKEVEN_EMULATION", [](Options& o, Text v) { o.emulation = on_or_off(v); }},
  {"BREAKEVEN_SERVER", [](Options& o, Text v) { o.server = on_or_off(v); }},
  {"BREAKEVEN_KEEP", [](Options& o, Text v) { o.keep = on_or_off(v); }},
}};
// clang-format on

/// A message stays on one line, whatever the value holds.
std::string printable(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char c) { return std::iscntrl(c) != 0; }, '?');
  return text;
}

}  // namespace

bool is_option(std::string_view variable) {
  return std::ranges::find(variables, variable, &Variable::name) != variables.end();
}

void Options::set(std::string_view variable, std::string_view value) {
  const auto* found = std::ranges::find(variables, variable, &Variable::name);
  if (found == variables.end()) {
    throw InvalidArgument(printable(formatted("no option is called {}", variable)));
  }
  try {
    found->set(*this, value);
  } catch (const InvalidArgument& error) {
    throw InvalidArgument(
        printable(formatted("{}={:.80}: {:.120}", variable, value, error.what())));
  }
}

Options Options::from_environment(std::vector<std::string>& problems) {
  Options options;
  for (const Variable& variable : variables) {
    try {
      if (const std::string value = system::environment(variable.name); !value.empty()) {
        options.set(variable.name, value);
      }
    } catch (const InvalidArgument& error) {
      problems.emplace_back(error.what());
    }
  }
  return options;
}

Options Options::from_environment() {
  std::vector<std::string> problems;
  Options options = from_environment(problems);
  if (!problems.empty()) {
    throw InvalidArgument(problems.front());
  }
  return options;
}

std::string_view to_string(Mode mode) {
  return mode == Mode::cpu ? "cpu" : mode == Mode::gpu ? "gpu" : "auto";
}

}  // namespace breakeven
