// `breakeven probe`, and its JSON.
#include "calibration/progress.hpp"
#include "cli/commands.hpp"
#include "cli/measuring.hpp"
#include "cli/probe_table.hpp"
#include "system/module.hpp"

#include <nlohmann/json.hpp>

#include <csignal>
#include <iostream>

namespace breakeven::cli {
namespace {

using OrderedJson = nlohmann::ordered_json;

OrderedJson json_of(const diagnosis::Figure& figure, bool is_bandwidth) {
  OrderedJson json{{"name", figure.name},
                   {"bytes", figure.bytes},
                   {"seconds", figure.timing.seconds},
                   {"variation", figure.timing.variation},
                   {"runs", figure.timing.runs}};
  if (is_bandwidth) {
    json["bytes_per_second"] = figure.bytes_per_second();
  }
  return json;
}

OrderedJson json_of(const std::vector<diagnosis::Figure>& figures, bool are_bandwidths) {
  OrderedJson list = OrderedJson::array();
  for (const diagnosis::Figure& figure : figures) {
    list.push_back(json_of(figure, are_bandwidths));
  }
  return list;
}

OrderedJson json_of(PciLink link) {
  return link.known() ? OrderedJson{{"generation", link.generation()}, {"lanes", link.lanes}}
                      : OrderedJson();
}

OrderedJson json_of(const diagnosis::DeviceProbe& device) {
  OrderedJson json{{"index", device.index},
                   {"name", device.identity.name},
                   {"driver", device.identity.driver},
                   {"pci_address", device.identity.pci_address},
                   {"simulated", device.identity.simulated},
                   {"memory_bytes", device.identity.memory_bytes},
                   {"free_bytes", device.free_bytes ? OrderedJson(*device.free_bytes) : nullptr},
                   {"link",
                    {{"card", json_of(device.link.card)},
                     {"slot", json_of(device.link.slot)},
                     {"now", json_of(device.link.now)}}},
                   {"bandwidths", json_of(device.bandwidths, true)},
                   {"latencies", json_of(device.latencies, false)},
                   {"allocations", json_of(device.allocations, false)},
                   {"peers", OrderedJson::array()},
                   {"file", nullptr},
                   {"skipped", OrderedJson::array()},
                   {"failure", device.failure}};
  for (const diagnosis::PeerCopy& peer : device.peers) {
    OrderedJson& entry = json["peers"].emplace_back(json_of(peer.figure, true));
    entry["device"] = peer.device;
    entry["direct"] = peer.direct;
  }
  if (device.file) {
    OrderedJson& entry = json["file"] = json_of(device.file->figure, true);
    entry["folder"] = device.file->folder.string();
    entry["bypassed_page_cache"] = device.file->bypassed_cache;
  }
  for (const diagnosis::Skipped& part : device.skipped) {
    json["skipped"].push_back({{"name", part.name}, {"reason", part.reason}});
  }
  return json;
}

/// Sizes are spelled as in the variables.
std::size_t bytes_of(const std::string& size) {
  constexpr std::size_t most_bytes = std::size_t{4} << 30;
  Options parsed{.device_memory = {}};
  try {
    parsed.set("BREAKEVEN_DEVICE_MEMORY", size);
  } catch (const InvalidArgument&) {
    // It stays 0, and is refused below under the option's name.
  }
  const std::size_t bytes = parsed.device_memory.bytes;
  if (bytes < diagnosis::ProbeSettings::least_bytes || bytes > most_bytes) {
    throw InvalidArgument("--size is '" + size + "', but must be a size from 64K to 4G");
  }
  return bytes;
}

std::vector<diagnosis::DeviceProbe> probe_devices(const ProbeArguments& arguments) {
  const Options options = Options::from_environment();
  diagnosis::ProbeSettings settings{.folder = arguments.folder};
  if (arguments.size) {
    settings.bytes = bytes_of(*arguments.size);
  }
  const calibration::Progress progress;
  settings.progress = progress.callback();
  try {
    return diagnosis::probe(options, settings);
  } catch (const DeviceError& error) {
    throw DeviceError(std::string("there is no GPU to probe: ") + error.what());
  }
}

}  // namespace

int probe(const ProbeArguments& arguments) {
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on file sizes then gives an error that can be reported.
  const std::vector<diagnosis::DeviceProbe> devices = probe_devices(arguments);
  if (arguments.json) {
    OrderedJson json{{"version", 1}, {"devices", OrderedJson::array()}};
    for (const diagnosis::DeviceProbe& device : devices) {
      json["devices"].push_back(json_of(device));
    }
    std::cout << json.dump(2, ' ', false, OrderedJson::error_handler_t::replace) << '\n';
  } else {
    for (const diagnosis::DeviceProbe& device : devices) {
      print_probe(std::cout << (&device == devices.data() ? "" : "\n"), device);
    }
  }
  for (const diagnosis::DeviceProbe& device : devices) {
    if (!device.failure.empty()) {
      throw DeviceError("the probe of GPU " + std::to_string(device.index) +
                        " failed: " + device.failure);
    }
  }
  return 0;
}

}  // namespace breakeven::cli
