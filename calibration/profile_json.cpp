#include "calibration/profile_json.hpp"

#include "basics/formatted.hpp"

#include <breakeven/errors.hpp>

#include <nlohmann/json.hpp>

#include <cmath>
#include <limits>

namespace breakeven {
namespace {

using Json = nlohmann::ordered_json;

/// The first files of this format lack it.
constexpr const char* later_field = "selections";

// Each struct lists its fields once, for reading and writing alike.
template <class T, class U>
concept Is = std::same_as<std::remove_const_t<T>, U>;

void fields(Is<HostProfile> auto& v, auto&& field) {
  field("cpu", v.identity.cpu);
  field("cores", v.identity.cores);
  field("library", v.identity.blas);
  field("library_threads", v.identity.blas_threads);
  field("stream_bytes_per_second", v.stream_bytes_per_second);
  field("blas", v.blas);
  field("eigen", v.eigen);
}

void fields(Is<Bandwidth> auto& v, auto&& field) {
  field("pinned", v.pinned);
  field("pageable", v.pageable);
  field("staged", v.staged);
}

void fields(Is<LinkProfile> auto& v, auto&& field) {
  field("upload", v.upload);
  field("download", v.download);
  field("pinned_duplex", v.pinned_duplex);
  field("staged_duplex", v.staged_duplex);
  field("round_trip_seconds", v.round_trip_seconds);
  field("chunk_bytes", v.chunk_bytes);
  field("bypass_cache", v.bypass_cache);
}

void fields(Is<DeviceProfile> auto& v, auto&& field) {
  field("signature", v.signature);
  field("name", v.name);
  field("driver", v.driver);
  field("connection", v.connection);
  field("memory_bytes", v.memory_bytes);
  field("simulated", v.simulated);
  field("failure", v.failure);
  field("start_up_seconds", v.start_up_seconds);
  field("stream_bytes_per_second", v.stream_bytes_per_second);
  field("link", v.link);
  field("kernels", v.kernels);
  field("calls", v.calls);
  field(later_field, v.selections);
}

void fields(Is<Profile> auto& v, auto&& field) {
  field("hosts", v.hosts);
  field("devices", v.devices);
}

template <class T>
concept List = std::same_as<T, std::vector<typename T::value_type>>;

template <class T>
Json write(const T& value) {
  if constexpr (std::is_arithmetic_v<T> || std::same_as<T, std::string>) {
    return value;
  } else if constexpr (std::same_as<T, Sample>) {
    return {value.work, value.seconds, value.spread};
  } else if constexpr (List<T>) {
    Json list = Json::array();
    for (const auto& item : value) {
      list.push_back(write(item));
    }
    return list;
  } else {
    Json object = Json::object();
    if constexpr (std::same_as<T, Curves>) {
      for (const auto& [name, curve] : value) {
        object[name] = write(curve);
      }
    } else {
      fields(value, [&](const char* name, const auto& field) { object[name] = write(field); });
    }
    return object;
  }
}

void require(bool condition, const std::string& path, const char* expectation) {
  if (!condition) {
    throw ProfileError(formatted("{} must be {}", path.substr(1), expectation));
  }
}

constexpr const char* a_number = "a finite number that is not negative";

bool is_within(const nlohmann::json& json, double limit = 1e18) {
  return json.is_number() && json.get<double>() >= 0 && json.get<double>() < limit;
}

// A profile has thousands of samples, so a sample's path is spelled only when it is wrong.
void read(const nlohmann::json& json, Curve& curve, const std::string& path) {
  static constexpr std::array names{"work", "seconds", "spread"};
  require(json.is_array(), path, "a list");
  for (const auto& item : json) {
    if (!item.is_array() || item.size() != names.size()) {
      require(false, formatted("{}[{}]", path, curve.size()), "[work, seconds, spread]");
    }
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (!is_within(item[i])) {
        require(false, formatted("{}[{}].{}", path, curve.size(), names[i]), a_number);
      }
    }
    const Sample sample{item[0].get<double>(), item[1].get<double>(), item[2].get<double>()};
    require(sample.work >= 1 && sample.seconds >= 1e-12, path, "made of positive samples");
    require(curve.empty() || sample.work > curve.back().work, path, "in order of increasing work");
    curve.push_back(sample);
  }
}

// Reading takes the unordered type, whose objects are not quadratic to build.
template <class T>
void read(const nlohmann::json& json, T& value, const std::string& path) {
  if constexpr (std::same_as<T, bool>) {
    require(json.is_boolean(), path, "true or false");
    value = json.get<bool>();
  } else if constexpr (std::is_arithmetic_v<T>) {
    require(is_within(json, std::min(static_cast<double>(std::numeric_limits<T>::max()), 1e18)),
            path, a_number);
    value = static_cast<T>(json.get<double>());
  } else if constexpr (std::same_as<T, std::string>) {
    require(json.is_string(), path, "a string");
    value = json.get<std::string>();
  } else if constexpr (List<T>) {
    require(json.is_array(), path, "a list");
    for (const auto& item : json) {
      const std::string place = formatted("{}[{}]", path, value.size());
      read(item, value.emplace_back(), place);
    }
  } else if constexpr (std::same_as<T, Curves>) {
    require(json.is_object(), path, "an object");
    for (const auto& item : json.items()) {
      read(item.value(), value[item.key()], path + "." + item.key());
    }
  } else {
    fields(value, [&](const char* name, auto& field) {
      if (json.contains(name)) {
        read(json[name], field, path + "." + name);
      } else {
        require(std::string_view(name) == later_field, path + "." + name, "present");
      }
    });
  }
}

}  // namespace

Json calibration::json_of(const HostProfile& host) { return write(host); }

Json calibration::json_of(const DeviceProfile& device) { return write(device); }

std::string calibration::dump(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

std::string Profile::to_json() const {
  Json json{{"format", "breakeven-profile"}, {"version", format_version}};
  json.update(write(*this));
  return calibration::dump(json, -1) + "\n";
}

Profile Profile::from_json(std::string_view text) {
  using Parsed = nlohmann::json;
  const auto limit_depth = [](int depth, Parsed::parse_event_t, Parsed&) {
    constexpr int deepest = 16;
    if (depth > deepest) {
      throw ProfileError(formatted("it is nested more than {} levels deep", deepest));
    }
    return true;
  };
  Parsed json;
  try {
    json = Parsed::parse(text, limit_depth, true, true);
  } catch (const Parsed::exception& error) {
    throw ProfileError(formatted("it is not valid JSON: {:.200}", error.what()));
  }
  if (!json.contains("format") || json["format"] != "breakeven-profile") {
    throw ProfileError("it is not a breakeven profile");
  }
  int version = 0;
  read(json["version"], version, ".version");
  if (version != format_version) {
    throw ProfileError(formatted("its format is version {}, and this release reads version {}",
                                 version, format_version));
  }
  Profile profile;
  read(json, profile, "");
  return profile;
}

}  // namespace breakeven
