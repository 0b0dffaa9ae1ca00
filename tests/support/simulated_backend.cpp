// A back end whose streams are threads, whose memory is separate and poisoned, and whose kernels
// are the host's BLAS.
#include "host/blas.hpp"
#include "host/executor.hpp"
#include "host/matrix.hpp"
#include "routines/emulation.hpp"
#include "routines/routines.hpp"
#include "system/descriptor.hpp"
#include "system/machine.hpp"
#include "tests/support/simulated_batches.hpp"
#include "tests/support/simulated_instruments.hpp"
#include "tests/support/simulated_stream.hpp"
#include "tests/support/simulation.hpp"

#include <fcntl.h>
#include <sys/mman.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <thread>

namespace breakeven::testing {
namespace {

double untested_factor() {
  return 1 + std::max(breakeven_simulation()->untested_error.load(), 0.0);
}

/// Does to a finished factorization what the dials say. Returns what to add to `info`.
Index spoil(const Call& call) {
  const Simulation& dials = *breakeven_simulation();
  const Flaw flaw = call.routine == Routine::gesdd ? dials.fast_svd_flaw.load()
                    : has(call, Trait::spectral)   ? dials.eigensolver_flaw.load()
                                                   : Flaw::none;
  with_scalar(real_type(call.scalar), [&]<class T>(T /*type*/) {
    if (flaw == Flaw::not_a_number || flaw == Flaw::inaccurate) {
      *reinterpret_cast<T*>(call.values.data) *= flaw == Flaw::inaccurate ? 1.01F : NAN;
    }
    if (call.routine == Routine::hetrf) {
      *call.a.as<T>() *= narrow<T>(untested_factor());
    }
  });
  return flaw == Flaw::reports_failure ? 1 : 0;
}

Index run_kernel(const host::Executor& executor, const Call& kernel) {
  if (!has(kernel, Trait::factors_items)) {
    const Index info = executor.run(kernel);
    return info + spoil(kernel);
  }
  const Flaw flaw = breakeven_simulation()->eigensolver_flaw;
  factor_items(executor, kernel, flaw == Flaw::none ? 0 : flaw == Flaw::inaccurate ? 0.01 : NAN);
  return 0;
}

void take_time(int device, const Call& kernel) {
  Simulation& dials = *breakeven_simulation();
  const double work = flops(kernel);
  const bool is_emulated = kernel.method == Method::emulated;
  dials.flops_emulated += is_emulated ? work : 0;
  if (device < std::ssize(dials.flops_done)) {
    dials.flops_done.at(device) += work;
    std::this_thread::sleep_for(
        std::chrono::duration<double>(work * dials.seconds_per_flop.at(device) /
                                      (is_emulated ? dials.emulation_gain.load() : 1)));
  }
}

class SimulatedKernels final : public device::Kernels {
 public:
  SimulatedKernels(Card& card, SimulatedStream& stream, const host::Blas& blas)
      : card_(card), stream_(stream), executor_(&blas, nullptr, 1) {}

  std::size_t workspace_bytes(const Call& call) override {
    card_.enter("sizing work space");
    const std::size_t answer = breakeven_simulation()->workspace_answer;
    const RoutineSpec& routine = spec_of(call);
    const bool needs_some =
        routine.has(Trait::factors) || routine.pipeline == Pipeline::decomposition;
    return answer != 0 ? answer : needs_some ? 10000 : 0;
  }

  void launch(const Call& call, const device::Workspace& workspace) override {
    card_.enter("launching a kernel");
    const Accesses access = accesses(call);
    for (const Slot slot : matrices) {
      const Storage storage = call[slot];
      if (access[slot].elements() > 0) {
        card_.expect_device_memory(storage.data,
                                   ((access[slot].cols - 1) * storage.ld + access[slot].rows) *
                                       element_bytes(call.scalar));
      }
    }
    card_.expect_device_memory(workspace.data, workspace.bytes);
    if (call.method == Method::emulated &&
        (call.routine != Routine::gemm ||
         std::max({call.m, call.n, call.k}) > longest_emulated(call.scalar) ||
         static_cast<double>(workspace.bytes) < emulation_bytes(call))) {
      throw DeviceError("this cannot be emulated in the work space that it has");
    }
    Call kernel = call;
    if (breakeven_simulation()->wrong_results && call.routine == Routine::gemm) {
      kernel.alpha *= 2;
    }
    kernel.alpha *= call.method == Method::emulated ? untested_factor() : 1;
    stream_.enqueue([=, executor = executor_, device = card_.index()] {
      take_time(device, kernel);
      std::fill_n(workspace.data, std::min<std::size_t>(workspace.bytes, 10000), std::byte{0xff});
      const Index info = run_kernel(executor, kernel);
      if (workspace.info != nullptr) {
        *workspace.info = static_cast<std::int32_t>(info);
      }
    });
  }

  void copy(ScalarType scalar, Index rows, Index cols, Storage from, Storage to,
            Transpose op) override {
    card_.enter("copying");
    const host::CopyShape shape{
        rows, cols, scalar, Part::full, op != Transpose::none, op == Transpose::adjoint};
    stream_.enqueue([=] { host::copy(from, to, shape, 1); });
  }

  void add_mirror(ScalarType scalar, Index order, Storage from, Storage to, Transpose op,
                  double weight) override {
    card_.enter("mirroring");
    stream_.enqueue([=] {
      with_scalar(scalar, [&]<class T>(T /*type*/) {
        for (Index j = 0; j < order; ++j) {
          for (Index i = 0; i < order; ++i) {
            const T mirror = from.as<T>()[j + i * from.ld];
            to.as<T>()[i + j * to.ld] =
                narrow<T>(weight) * (from.as<T>()[i + j * from.ld] +
                                     (op == Transpose::adjoint ? conjugate(mirror) : mirror));
          }
        }
      });
    });
  }

  void swap_rows(ScalarType scalar, Storage matrix, Index cols, Pivots pivots,
                 Index count) override {
    card_.enter("interchanging rows");
    stream_.enqueue([=] {
      for (Index col = 0; col < cols; ++col) {
        for (Index row = 0; row < count; ++row) {
          if (const Index other = pivots.get(row) - 1; other != row) {
            std::swap_ranges(matrix.at(row, col, scalar).data, matrix.at(row + 1, col, scalar).data,
                             matrix.at(other, col, scalar).data);
          }
        }
      }
    });
  }

  void survey(const device::SurveyedBlock& block) override {
    card_.enter("surveying");
    stream_.enqueue([this, block] {
      with_scalar(block.scalar, [&]<class T>(T /*type*/) {
        for (Index j = 0; j < block.cols; ++j) {
          const Range rows = rows_in(block.part, block.rows, j);
          for (Index i = rows.begin; i < rows.end; ++i) {
            const auto* parts = block.matrix.at(i, j, block.scalar).template as<Real<T>>();
            for (const Real<T> part : std::span(parts, std::is_same_v<T, Real<T>> ? 1 : 2)) {
              note(std::fpclassify(part), block.first_number + i + j * block.height);
            }
          }
        }
      });
    });
  }

  Survey& findings() override { return findings_; }

  bool all_finite(ScalarType scalar, const std::byte* data, Index count) override {
    stream_.synchronize();
    return with_scalar(scalar, [&]<class T>(T /*type*/) {
      const T* values = reinterpret_cast<const T*>(data);
      return std::all_of(values, values + count, [](T value) {
        return std::isfinite(std::real(value)) && std::isfinite(std::imag(value));
      });
    });
  }

  double largest_magnitude(ScalarType scalar, const std::byte* data, Index count) override {
    stream_.synchronize();
    return with_scalar(scalar, [&]<class T>(T /*type*/) {
      double largest = 0;
      for (const T value : std::span(reinterpret_cast<const T*>(data), count)) {
        largest = std::max<double>(largest, std::abs(value));
      }
      return largest;
    });
  }

 private:
  void note(int kind, Index number) {
    if (kind == FP_ZERO) {
      std::atomic_ref(findings_.zero) = number;
    } else if (kind != FP_NORMAL) {
      std::atomic_ref(kind == FP_SUBNORMAL ? findings_.has_subnormal : findings_.has_non_finite) =
          1;
    }
  }

  Card& card_;
  SimulatedStream& stream_;
  host::Executor executor_;
  Survey findings_;
};

std::string name_of(int index) { return "Simulated device " + std::to_string(index); }

class SimulatedDevice final : public device::Device {
 public:
  explicit SimulatedDevice(int index)
      : identity_{name_of(index),
                  "no driver",
                  "",
                  breakeven_simulation()->memory_bytes,
                  true,
                  "simulated" + std::to_string(index)},
        card_(index) {
    card_.enter("opening the device");
    ++breakeven_simulation()->opened_devices;
  }

  [[nodiscard]] const device::Identity& identity() const override { return identity_; }
  [[nodiscard]] bool has_kernel(Routine routine) const override {
    return static_cast<int>(routine) != breakeven_simulation()->missing_kernel;
  }

  [[nodiscard]] bool offers(const Call& call) const override {
    const Simulation& dials = *breakeven_simulation();
    return call.method == Method::emulated
               ? dials.emulation_gain > 0
               : call.method != Method::look_ahead || dials.has_clusters;
  }

  [[nodiscard]] bool needs_trial(const Call& call) const override {
    return breakeven_simulation()->untested_error >= 0 &&
           (call.method == Method::emulated || call.method == Method::bunch_kaufman_hermitian);
  }

  [[nodiscard]] device::Fitness fitness_for(const Call& call) const override {
    return static_cast<int>(call.routine) == breakeven_simulation()->faulty_routine
               ? device::Fitness::none
               : device::Fitness::whole;
  }

  void require_intact() const override {
    if (breakeven_simulation()->is_reset) {
      throw DeviceError("the program has reset the device");
    }
  }

  [[nodiscard]] bool holds(const void* data) override {
    return card_.is_device(static_cast<const std::byte*>(data));
  }

  std::byte* allocate(MemorySpace space, std::size_t bytes) override {
    return card_.allocate(space, bytes);
  }

  void release(MemorySpace space, std::byte* data) noexcept override { card_.release(space, data); }

  std::unique_ptr<device::Stream> make_stream() override {
    card_.enter("creating a stream");
    return std::make_unique<SimulatedStream>(card_);
  }

  std::unique_ptr<device::Event> make_event(bool /*timed*/) override {
    card_.enter("creating an event");
    return std::make_unique<SimulatedEvent>(card_);
  }

  std::unique_ptr<device::Kernels> make_kernels(device::Stream& stream) override {
    card_.enter("starting the libraries");
    return std::make_unique<SimulatedKernels>(card_, static_cast<SimulatedStream&>(stream), *blas_);
  }

  std::unique_ptr<device::Instruments> make_instruments() override {
    return instruments_for(card_, identity_.memory_bytes);
  }

 private:
  device::Identity identity_;
  std::shared_ptr<const host::Blas> blas_ = host::Blas::system();
  Card card_;
};

void sleep_as_set(const char* variable) {
  if (const std::string time = system::environment(variable); !time.empty()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(std::stoi(time)));
  }
}

class SimulatedBackend final : public device::Backend {
 public:
  std::vector<std::string> device_names() override {
    std::vector<std::string> names(breakeven_simulation()->device_count);
    std::ranges::generate(names, [index = 0]() mutable { return name_of(index++); });
    return names;
  }

  bool is_exclusive(int /*index*/) override { return breakeven_simulation()->is_exclusive; }

  std::unique_ptr<device::Device> open(int index) override {
    sleep_as_set("BREAKEVEN_SIMULATED_START_MS");
    return std::make_unique<SimulatedDevice>(index);
  }
};

/// A test that has named a file turns the dials of a server's devices through that.
Simulation& own_or_shared_dials() {
  static Simulation own;
  const std::string file = system::environment(shared_dials_variable);
  const system::Descriptor shared(open(file.c_str(), O_RDWR | O_CLOEXEC));
  return shared ? *static_cast<Simulation*>(mmap(nullptr, sizeof own, PROT_READ | PROT_WRITE,
                                                 MAP_SHARED, shared.get(), 0))
                : own;
}

Simulation* from_environment() {
  Simulation& dials = own_or_shared_dials();
  if (!system::environment("BREAKEVEN_SIMULATED_EXCLUSIVE").empty()) {
    dials.is_exclusive = true;
  }
  if (const std::string delay = system::environment("BREAKEVEN_SIMULATED_DELAY_US");
      !delay.empty()) {
    dials.longest_delay_us = std::stoi(delay);
  }
  if (const std::string call = system::environment("BREAKEVEN_SIMULATED_LOSE_AT"); !call.empty()) {
    dials.fail_at = std::stoll(call);
    dials.fail_for_good = true;
  }
  if (const std::string count = system::environment("BREAKEVEN_SIMULATED_DEVICES");
      !count.empty()) {
    dials.device_count = std::stoi(count);
  }
  if (const std::string bytes = system::environment("BREAKEVEN_SIMULATED_FREE_BYTES");
      !bytes.empty()) {
    dials.device_bytes_available = std::stoull(bytes);
  }
  if (const std::string rate = system::environment("BREAKEVEN_SIMULATED_MFLOPS"); !rate.empty()) {
    dials.seconds_per_flop[0] = 1e-6 / std::stod(rate);
  }
  if (const std::string gain = system::environment("BREAKEVEN_SIMULATED_EMULATION");
      !gain.empty()) {
    dials.emulation_gain = std::stod(gain);
  }
  return &dials;
}

/// A driver takes its time to shut down, and does so after the program's BLAS has.
[[gnu::destructor]] void unload() { sleep_as_set("BREAKEVEN_SIMULATED_UNLOAD_MS"); }

}  // namespace
}  // namespace breakeven::testing

breakeven::testing::Simulation* breakeven_simulation() {
  static auto* const dials = breakeven::testing::from_environment();
  return dials;
}

breakeven::device::Backend* BREAKEVEN_BACKEND_ENTRY() {
  static breakeven::testing::SimulatedBackend backend;
  return &backend;
}
