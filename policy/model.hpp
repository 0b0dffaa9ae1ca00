#pragma once

#include "policy/curve.hpp"
#include "policy/gauge.hpp"
#include "policy/shapes.hpp"
#include "policy/tiling.hpp"
#include "routines/family.hpp"
#include "routines/methods.hpp"

#include <breakeven/decision.hpp>

#include <optional>
#include <vector>

namespace breakeven {

struct HostCost {
  double seconds = 0;
  double spread = 0;
  Provider provider = Provider::blas;
};

struct DeviceCost {
  double seconds = 0;
  double spread = 0;
  double upload_seconds = 0;
  double kernel_seconds = 0;
  double download_seconds = 0;
};

/// Eigen's threads meet at barriers, and stall for whole time slices beside a BLAS whose own
/// threads spin. That is worth risking only if it has this many times the BLAS's rate.
inline constexpr double eigen_clear_lead = 1.5;

/// The bytes of all of a call's operands.
double operand_bytes(const Call& call);

/// Predicts times for one host and at most one device. Immutable.
///
/// A side's time comes from the family's measured curves. If it has none there, a curve is presumed
/// from the routine's Cost and the rates that the caller gives, and has a wider spread.
class Model {
 public:
  /// `limits` are those that the device's whole calls were measured under. It knows no family
  /// but `families`.
  Model(HostProfile host, std::optional<DeviceProfile> device, const Limits& limits,
        const std::vector<Family>& families = all_families());

  /// One that has no curves for either side.
  [[nodiscard]] static const Model& unmeasured();

  [[nodiscard]] const HostProfile& host() const { return host_; }
  [[nodiscard]] const std::optional<DeviceProfile>& device() const { return device_; }

  /// Whether the family has measured curves on that side.
  [[nodiscard]] bool knows_host(Family family) const;
  [[nodiscard]] bool knows_device(Family family) const;

  /// Changes with the host and with the family's curves, which is all that its predictions rest on.
  [[nodiscard]] std::uint64_t fingerprint(Family family) const {
    return entries_[family.index()].fingerprint;
  }

  /// The cost on the faster provider.
  [[nodiscard]] HostCost host_cost(const Call& call, const HostRate& gemm = {}) const;

  /// Of a copy within the host.
  [[nodiscard]] double copy_seconds(double bytes) const;

  /// The time for which these bytes, of which a share is pinned, occupy one direction of the link.
  [[nodiscard]] double transfer_seconds(Bandwidth LinkProfile::*way, double bytes,
                                        double pinned_share, const Gauge& gauge) const;

  /// The pipeline that would run: the whole call, or else its blocks.
  [[nodiscard]] Tiling tiling(const Call& call) const;

  /// The cost by the call's method, with any step that the method leaves to the host.
  [[nodiscard]] DeviceCost device_cost(const Call& call, const Tiling& tiling,
                                       const Gauge& gauge = {}, const HostRate& gemm = {}) const;

  /// The time of the kernels alone. Only emulation depends on the tiling.
  [[nodiscard]] double kernel_seconds(const Call& call, const Tiling& tiling,
                                      const Gauge& gauge) const;

  /// Whether the device's emulated gemm of this type was faster than its native one at any size.
  [[nodiscard]] bool gains_by_emulation(Family family, const Gauge& gauge = {}) const;

  /// The least that the device takes for any call of a family.
  [[nodiscard]] double device_floor_seconds(Family family) const;

  /// Calls of up to this many flops end on the host well before any could on the device.
  [[nodiscard]] double bypass_threshold(Family family) const;

 private:
  struct HostModel {
    TimeModel square;
    ShapeCorrection shapes;
  };

  struct Entry {
    HostModel blas;
    HostModel eigen;
    bool eigen_competes = false;
    TimeModel kernel;
    /// Measured whole calls, with the pipeline's modelled seconds in place of `work`.
    Curve calls;
    ShapeCorrection call_shapes;
    /// By their places, the other methods' times over the first's, in place of `seconds`.
    std::array<Curve, most_methods> slowdowns;
    /// The operands of a square call take this times flops^(2/3) bytes.
    double square_bytes = 0;
    std::uint64_t fingerprint = 0;
  };

  /// gemm's kernel in one type.
  struct Products {
    double native_flops_per_second = 0;
    Curve emulated;
  };

  [[nodiscard]] const Products& products(ScalarType scalar) const {
    return products_.at(static_cast<std::size_t>(scalar));
  }

  [[nodiscard]] bool knows_emulation(const Call& call, const Gauge& gauge) const;
  [[nodiscard]] double slowdown_of(const Call& call, const Call& square, const Rival& rival) const;
  [[nodiscard]] double extra_bytes(const Call& call) const;
  [[nodiscard]] DeviceCost pipeline_cost(const Call& call, const Tiling& tiling,
                                         const Gauge& gauge) const;
  [[nodiscard]] DeviceCost first_method_cost(const Call& call, const Tiling& tiling,
                                             const Gauge& gauge) const;
  /// By the first method, with memory to spare.
  [[nodiscard]] double unhindered_seconds(const Call& call, const Gauge& gauge = {}) const;
  [[nodiscard]] HostCost routine_cost(const Call& call, const HostRate& gemm) const;
  [[nodiscard]] double host_seconds(const HostModel& model, const Call& call) const;
  [[nodiscard]] HostModel host_model(const Curves& curves, Family family) const;
  void anchor(Family family, const Curves& calls);

  HostProfile host_;
  std::optional<DeviceProfile> device_;
  bool knows_link_;
  Limits limits_;
  std::vector<Entry> entries_;
  std::array<Products, scalar_types.size()> products_;
};

}  // namespace breakeven
