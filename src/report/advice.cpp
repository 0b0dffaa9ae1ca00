#include "report/advice.hpp"

#include "basics/formatted.hpp"
#include "basics/lower_case.hpp"
#include "policy/curve.hpp"

namespace breakeven {
namespace {

bool is_among(const std::string& name, std::initializer_list<std::string_view> lower_case_names) {
  return std::ranges::count(lower_case_names, lower_case(name)) > 0;
}

std::optional<Advice> on_reference_blas(const HostProfile& host) {
  // A tuned BLAS is within a factor of two of Eigen.
  constexpr double far_slower = 4;
  const std::string& name = host.identity.blas;
  const double blas = best_rate(host.blas, "dgemm");
  const double eigen = best_rate(host.eigen, "dgemm");
  const bool is_measured = blas > 0 && eigen > 0;
  // Debian keeps the reference in a folder of this name. Elsewhere only its speed gives it away:
  // unlike the tuned libraries, it tells neither its name nor its threads.
  const bool by_name = name.starts_with("blas/libblas.so");
  const bool by_speed = is_measured && eigen > far_slower * blas &&
                        host.identity.blas_threads == 0 && !name.starts_with("OpenBLAS");
  if (!by_name && !by_speed) {
    return {};
  }
  std::string evidence = by_name ? "The BLAS is the unoptimized reference implementation."
                                 : "The BLAS is as slow as a reference or single-threaded build.";
  if (is_measured && eigen > blas) {
    evidence += formatted(" Its dgemm reaches {:.1f} GFLOP/s, and Eigen's {:.1f}.", blas / 1e9,
                          eigen / 1e9);
  }
  return Advice{"reference_blas", evidence,
                "Install OpenBLAS, BLIS or MKL and make it the one that programs load; on Debian "
                "and Ubuntu, `apt install libopenblas0` does both."};
}

std::optional<Advice> on_openblas_kernel(const HostIdentity& host, const Circumstances& around) {
  // "OpenBLAS 0.3.21 Prescott", and perhaps " int64".
  const std::size_t space = host.blas.find(' ', host.blas.find(' ') + 1);
  if (!host.blas.starts_with("OpenBLAS ") || space == std::string::npos) {
    return {};
  }
  const std::string kernel =
      host.blas.substr(space + 1, host.blas.find(' ', space + 1) - space - 1);
  const bool has_avx512 = around.instruction_set == "avx512";
  const bool lacks_avx2 =
      is_among(kernel, {"katmai",      "coppermine", "northwood",  "prescott",     "banias",
                        "atom",        "core2",      "penryn",     "dunnington",   "nehalem",
                        "sandybridge", "athlon",     "opteron",    "opteron_sse3", "barcelona",
                        "bobcat",      "bulldozer",  "piledriver", "steamroller",  "nano"});
  const bool lacks_avx512 = lacks_avx2 || is_among(kernel, {"haswell", "zen", "excavator"});
  if (!(has_avx512 ? lacks_avx512 : around.instruction_set == "avx2" && lacks_avx2)) {
    return {};
  }
  const char* better = has_avx512 ? "SkylakeX" : "Haswell";
  Advice advice{
      "openblas_kernel",
      formatted("OpenBLAS runs its {} kernel, which does not use this CPU's {}.", kernel,
                has_avx512 ? "AVX-512" : "AVX2"),
      formatted("Set OPENBLAS_CORETYPE={}, or install a newer DYNAMIC_ARCH build.", better)};
  if (!around.forced_kernel.empty()) {
    advice.evidence += formatted(" OPENBLAS_CORETYPE is set to {}.", around.forced_kernel);
    if (!is_among(around.forced_kernel, {has_avx512 ? "skylakex" : "haswell"})) {
      advice.remedy = formatted("Unset OPENBLAS_CORETYPE, or set it to {}.", better);
    } else {
      advice.remedy = "This build ignores it. Install one that is built with DYNAMIC_ARCH.";
    }
  }
  return advice;
}

std::optional<Advice> on_blas_threads(const HostIdentity& host, const Circumstances& around) {
  if (around.usable_cores == 0 || host.blas_threads <= around.usable_cores) {
    return {};
  }
  return Advice{
      "blas_threads",
      formatted("The BLAS runs {} threads, but this process's {} allows {} {}, so they stall "
                "each other.",
                host.blas_threads,
                around.usable_cores < around.allowed_cpus ? "CPU quota" : "affinity mask",
                around.usable_cores, around.usable_cores == 1 ? "core" : "cores"),
      formatted("Set {}={}.",
                host.blas.starts_with("OpenBLAS")            ? "OPENBLAS_NUM_THREADS"
                : host.blas.find("mkl") != std::string::npos ? "MKL_NUM_THREADS"
                                                             : "OMP_NUM_THREADS",
                around.usable_cores)};
}

// An idle card slows its link, and a virtual machine may describe a link that is not there. So a
// reading counts only if the measured copies were no faster than it allows.
std::optional<Advice> on_link(const DeviceProfile& device, const CardLink& card) {
  const LinkStatus& status = card.status;
  const double measured = std::max(rate(fastest(device.link.upload.pinned)),
                                   rate(fastest(device.link.download.pinned)));
  if (measured == 0 || !status.card.known()) {
    return {};
  }
  const PciLink possible = lesser(status.card, status.slot);
  const PciLink now = lesser(possible, status.now);
  for (const PciLink link : {now, PciLink{possible.gigatransfers, now.lanes}, possible}) {
    if (measured > link.bytes_per_second()) {
      continue;
    }
    if (link == status.card) {
      break;
    }
    return Advice{
        "link",
        formatted("{} at {} can use {}, but {} {}. Pinned copies reach {:.1f} GB/s, where the "
                  "card's full link carries up to {:.1f}.",
                  device.name, card.pci_address, status.card.name(),
                  link == possible ? "its slot allows" : "its link runs at", link.name(),
                  measured / 1e9, status.card.bytes_per_second() / 1e9),
        link == possible
            ? "Move the card to a faster slot if there is one, and check the firmware's PCIe "
              "settings."
            : "Reseat the card and any riser, and check whether its slot shares lanes with "
              "another. `breakeven probe` shows the link under load."};
  }
  return {};
}

/// The median spread of the samples that are long enough for a clock's jitter not to matter.
double typical_spread(const Curves& curves) {
  constexpr double long_enough_seconds = 200e-6;
  constexpr std::size_t enough_samples = 4;
  std::vector<double> spreads;
  for (const auto& [name, curve] : curves) {
    for (const Sample& sample : curve) {
      if (sample.seconds >= long_enough_seconds) {
        spreads.push_back(sample.spread);
      }
    }
  }
  std::ranges::sort(spreads);
  return spreads.size() < enough_samples ? 0 : spreads[(spreads.size() - 1) / 2];
}

using NamedCurves = std::vector<std::pair<std::string, const Curves*>>;

/// One piece of advice for all sides, since a busy machine disturbs them together.
std::optional<Advice> on_noise(const NamedCurves& sides) {
  constexpr double noisy = 0.1;
  std::string spreads;
  for (const auto& [name, curves] : sides) {
    if (const double spread = typical_spread(*curves); spread >= noisy) {
      spreads += formatted("{}{:.0f}% on {}", spreads.empty() ? "" : " and ", 100 * spread, name);
    }
  }
  if (spreads.empty()) {
    return {};
  }
  return Advice{"noisy_calibration", formatted("Timings typically varied by {}.", spreads),
                "Close calls may be misrouted. Run `breakeven calibrate` on an idle machine."};
}

}  // namespace

std::vector<Advice> advise(const Report& report, const Circumstances& circumstances) {
  std::vector<Advice> list;
  const auto add = [&](std::optional<Advice> advice) {
    if (advice) {
      list.push_back(std::move(*advice));
    }
  };
  add(on_reference_blas(report.host));
  add(on_openblas_kernel(report.host.identity, circumstances));
  add(on_blas_threads(report.host.identity, circumstances));
  NamedCurves sides{{"the CPU", &report.host.blas}};

  // Cards of one model share their measurements.
  std::map<std::string, const DeviceProfile*> models;
  for (const DeviceProfile& device : report.other_devices) {
    models[device.name] = &device;
  }
  if (report.device) {
    models[report.device->name] = &*report.device;
  }
  for (const auto& [name, device] : models) {
    for (const CardLink& card : circumstances.links) {
      add(card.name == name ? on_link(*device, card) : std::nullopt);
    }
    sides.emplace_back(name, &device->calls);
  }
  add(on_noise(sides));
  return list;
}

}  // namespace breakeven
