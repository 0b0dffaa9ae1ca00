#pragma once

#include "policy/choose.hpp"
#include "residency/residence.hpp"

#include <list>

namespace breakeven::residency {

/// Holds the resident operands of one call, and moves them to the side that runs it.
class ResidentCall {
 public:
  explicit ResidentCall(const Call& call);
  ResidentCall(const ResidentCall&) = delete;
  ResidentCall& operator=(const ResidentCall&) = delete;
  ~ResidentCall();

  [[nodiscard]] static bool applies_to(const Call& call) {
    return call.a.residence != nullptr || call.b.residence != nullptr ||
           call.c.residence != nullptr;
  }

  /// The device that has the most of its bytes; null if none has any.
  [[nodiscard]] detail::DevicePtr home() const;

  /// Whether the host lacks something that the call reads.
  [[nodiscard]] bool has_stranded_input() const;

  /// The call as `device` would see it, for pricing alone, and what each side must move first.
  /// `device` is null if it has not started.
  [[nodiscard]] Call priced(const detail::DevicePtr& device, const Limits& limits,
                            Moves& moves) const;

  /// Returns the call with twins for the operands that can have them. Throws DeviceError.
  Call move_to(const detail::DevicePtr& device, const Limits& limits);

  /// After a failure on the device, or instead of it. Throws DataLost.
  void move_to_host(bool wrote_twin);

  /// Records where the results are. `succeeded` is false if the outputs were not all written.
  void finish(bool on_device, bool succeeded);

 private:
  struct Member {
    detail::Residence* residence;
    bool read = false;
    bool written = false;
    /// The call reads some of the very elements that it writes.
    bool is_updated = false;
    /// Its old contents do not matter.
    bool is_replaced = false;
    /// False for a part of a kept operand, since the program may have freed the rest.
    bool may_upload = false;
    bool has_twin = false;
  };

  [[nodiscard]] static bool may_have_twin(const Member& member, const detail::DevicePtr& device,
                                          const Limits& limits);

  Call call_;
  std::vector<Member> members_;
  std::list<detail::Residence::Hold> holds_;
};

}  // namespace breakeven::residency
