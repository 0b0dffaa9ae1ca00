#pragma once

#include "policy/pci_link.hpp"

#include <breakeven/report.hpp>

namespace breakeven {

struct CardLink {
  std::string name{};  ///< That of its entry in the report.
  std::string pci_address{};
  LinkStatus status{};
};

/// What a profile does not record. Whatever is not known, as of another machine, is left empty.
struct Circumstances {
  std::string instruction_set{};  ///< The CPU's best: "avx512", "avx2" or "generic".
  std::string forced_kernel{};    ///< OPENBLAS_CORETYPE.
  int allowed_cpus = 0;           ///< By the affinity mask.
  int usable_cores = 0;           ///< Those, cut to the CPU quota.
  std::vector<CardLink> links{};
};

/// Empty unless there is evidence that something is wrong.
std::vector<Advice> advise(const Report& report, const Circumstances& circumstances);

}  // namespace breakeven
