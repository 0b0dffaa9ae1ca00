#include "host/eigen_provider.hpp"

#include "host/eigen/entry.hpp"
#include "system/module.hpp"

#include <mutex>
#include <string>

namespace breakeven::host {

struct EigenProvider::Module {
  std::vector<std::string_view> builds;
  std::once_flag opened;
  decltype(&BREAKEVEN_EIGEN_ENTRY) run = nullptr;
};

EigenProvider::EigenProvider(int threads, std::vector<std::string_view> builds)
    : threads_(threads), module_(std::make_shared<Module>()) {
  if (threads > 1) {
    serial_ = std::make_shared<EigenProvider>(1, builds);
  }
  module_->builds = std::move(builds);
}

const EigenProvider::Module& EigenProvider::module() const {
  std::call_once(module_->opened, [&] {
    for (const std::string_view build : module_->builds) {
      try {
        void* symbol = system::load_entry(system::module_path("eigen_" + std::string(build)),
                                          BREAKEVEN_EIGEN_ENTRY_NAME);
        module_->run = reinterpret_cast<decltype(module_->run)>(symbol);
        return;
      } catch (const Error&) {
        // A packager may leave a build out; the next one serves.
      }
    }
  });
  return *module_;
}

bool EigenProvider::supports(const Call& call) const {
  switch (call.routine) {
    case Routine::gemm:
    case Routine::getrf:
    case Routine::getrs:
    case Routine::potrf:
    case Routine::potrs:
      return module().run != nullptr;
    default:
      return false;
  }
}

Index EigenProvider::run(const Call& call) const { return module().run(call, threads_); }

}  // namespace breakeven::host
