#include "basics/lower_case.hpp"
#include "cuda/counts.hpp"
#include "cuda/emulation.hpp"
#include "cuda/instruments.hpp"
#include "cuda/kernels.hpp"
#include "cuda/lu_kernels.hpp"
#include "cuda/precision.hpp"
#include "routines/routines.hpp"

#include <nvtx3/nvToolsExt.h>

#include <array>

namespace breakeven::cuda {
namespace {

cudaDeviceProp properties_of(int index) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, index), "describing the device");
  return properties;
}

std::string hexadecimal(const cudaUUID_t& uuid) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (const unsigned char byte : uuid.bytes) {
    text += {digits[byte / 16], digits[byte % 16]};
  }
  return text;
}

device::Identity identity_of(int index) {
  const cudaDeviceProp properties = properties_of(index);
  int driver = 0;
  check(cudaDriverGetVersion(&driver), "describing the driver");
  std::array<char, 32> address{};
  cudaDeviceGetPCIBusId(address.data(), address.size(), index);
  return {properties.name,
          "CUDA " + std::to_string(driver / 1000) + "." + std::to_string(driver % 1000 / 10),
          lower_case(address.data()),
          properties.totalGlobalMem,
          false,
          hexadecimal(properties.uuid)};
}

template <class GetProperty>
Version version_of(GetProperty get) {
  Version version;
  for (const auto& [property, part] :
       {std::pair{MAJOR_VERSION, &version.major}, std::pair{MINOR_VERSION, &version.minor},
        std::pair{PATCH_LEVEL, &version.patch}}) {
    check(get(property, part), "asking a library's version");
  }
  return version;
}

Installation installation_for(int index) {
  const cudaDeviceProp properties = properties_of(index);
  return {version_of(cublasGetProperty), version_of(cusolverGetProperty),
          10 * properties.major + properties.minor};
}

class Device final : public device::Device {
 public:
  explicit Device(int index)
      : index_(index), identity_(identity_of(index)), installation_(installation_for(index)) {
    const Current restore;
    check(cudaSetDevice(index), "creating the context");
    context_ = Current::get();
    installation_.cluster = largest_cluster();
    memory_stream_ = std::make_unique<Stream>(context_);
    // cudaFree waits for all of the device's work, the program's too; a pool of our own does not.
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location = {cudaMemLocationTypeDevice, index};
    cudaMemPool_t pool = nullptr;
    if (cudaMemPoolCreate(&pool, &properties) == cudaSuccess) {
      pool_.reset(pool);
    }
    require_full_precision(*this);
  }

  ~Device() override { destroy(context_, pool_); }

  [[nodiscard]] const device::Identity& identity() const override { return identity_; }

  [[nodiscard]] bool has_kernel(Routine routine) const override { return Kernels::has(routine); }

  [[nodiscard]] bool offers(const Call& call) const override {
    if (call.method == Method::emulated) {
      return can_emulate_ && has_emulation(installation_) &&
             !needs(Remedy::native, installation_, call);
    }
    return call.method != Method::look_ahead ||
           LookAheadLu::can_factor(call, installation_.cluster);
  }

  [[nodiscard]] bool needs_trial(const Call& call) const override {
    return needs(Remedy::trial, installation_, call);
  }

  [[nodiscard]] device::Fitness fitness_for(const Call& call) const override {
    if (needs(Remedy::host, installation_, call)) {
      return device::Fitness::none;
    }
    return can_count(call) && !needs(Remedy::in_parts, installation_, call)
               ? device::Fitness::whole
               : device::Fitness::only_in_parts;
  }

  void require_intact() const override { context_.require_intact(); }

  [[nodiscard]] bool holds(const void* data) override {
    const Current current(context_);
    cudaPointerAttributes attributes{};
    check(cudaPointerGetAttributes(&attributes, data), "looking up an address");
    return attributes.type == cudaMemoryTypeManaged ||
           (attributes.type == cudaMemoryTypeDevice && attributes.device == index_);
  }

  std::byte* allocate(MemorySpace space, std::size_t bytes) override {
    const Current current(context_);
    void* data = nullptr;
    if (space == MemorySpace::pinned) {
      check(cudaHostAlloc(&data, bytes, cudaHostAllocPortable), "pinning memory");
    } else if (pool_) {
      check(cudaMallocFromPoolAsync(&data, bytes, pool_.get(), memory_stream_->get()),
            "allocating device memory");
      memory_stream_->synchronize();
    } else {
      check(cudaMalloc(&data, bytes), "allocating device memory");
    }
    return static_cast<std::byte*>(data);
  }

  void release(MemorySpace space, std::byte* data) noexcept override {
    clean_up(context_, [&] {
      if (space == MemorySpace::pinned) {
        cudaFreeHost(data);
      } else if (pool_) {
        // The pool keeps nothing past a synchronization.
        cudaFreeAsync(data, memory_stream_->get());
        cudaStreamSynchronize(memory_stream_->get());
      } else {
        cudaFree(data);
      }
    });
  }

  std::unique_ptr<device::Stream> make_stream() override {
    return std::make_unique<Stream>(context_);
  }

  std::unique_ptr<device::Event> make_event(bool timed) override {
    return std::make_unique<Event>(context_, timed);
  }

  std::unique_ptr<device::Kernels> make_kernels(device::Stream& stream) override {
    return std::make_unique<Kernels>(static_cast<Stream&>(stream), installation_,
                                     is_double_at_risk_);
  }

  std::unique_ptr<device::Instruments> make_instruments() override {
    return instruments_for(index_, context_);
  }

  void begin_range(const char* name) noexcept override { nvtxRangePushA(name); }
  void end_range() noexcept override { nvtxRangePop(); }

 private:
  int index_;
  device::Identity identity_;
  Installation installation_;
  bool can_emulate_ = !does_environment_tune_emulation();
  bool is_double_at_risk_ = !lowering_variable(ScalarType::d).empty();
  CardContext context_;
  std::unique_ptr<Stream> memory_stream_;
  Owner<cudaMemPool_t, cudaMemPoolDestroy> pool_;
};

class Backend final : public device::Backend {
 public:
  std::vector<std::string> device_names() override {
    Current::load();
    int count = 0;
    check(cudaGetDeviceCount(&count), "looking for devices");
    std::vector<std::string> names(count);
    for (int index = 0; index < count; ++index) {
      names[index] = properties_of(index).name;
    }
    return names;
  }

  bool is_exclusive(int index) override {
    int mode = cudaComputeModeDefault;
    check(cudaDeviceGetAttribute(&mode, cudaDevAttrComputeMode, index), "describing the device");
    return mode != cudaComputeModeDefault;
  }

  std::unique_ptr<device::Device> open(int index) override {
    return std::make_unique<Device>(index);
  }
};

}  // namespace
}  // namespace breakeven::cuda

breakeven::device::Backend* BREAKEVEN_BACKEND_ENTRY() {
  static breakeven::cuda::Backend backend;
  return &backend;
}
