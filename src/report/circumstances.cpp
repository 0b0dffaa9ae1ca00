#include "report/circumstances.hpp"

#include "device/pci_link.hpp"
#include "host/eigen_provider.hpp"
#include "system/affinity.hpp"
#include "system/machine.hpp"

namespace breakeven::report {

Circumstances circumstances_of(fleet::Fleet& fleet) {
  Circumstances found{.instruction_set = std::string(host::instruction_sets().front()),
                      .forced_kernel = system::environment("OPENBLAS_CORETYPE"),
                      .allowed_cpus = static_cast<int>(system::allowed_cpus().size()),
                      .usable_cores = system::usable_cores()};
  for (std::size_t number = 0; number < fleet.size(); ++number) {
    if (const auto active = fleet[number].started()) {
      const device::Identity& card = active->device().identity();
      found.links.push_back({card.name, card.pci_address, device::link_status(card.pci_address)});
    }
  }
  return found;
}

}  // namespace breakeven::report
