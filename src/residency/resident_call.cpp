#include "residency/resident_call.hpp"

#include "residency/keeper.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace breakeven::residency {

ResidentCall::ResidentCall(const Call& call) : call_(call) {
  const Accesses access = accesses(call);
  for (const Slot slot : matrices) {
    detail::Residence* residence = call[slot].residence;
    if (residence == nullptr || !access[slot].used() || access[slot].elements() == 0) {
      continue;
    }
    const auto found = std::ranges::find(members_, residence, &Member::residence);
    Member& member = found != members_.end() ? *found : members_.emplace_back(Member{residence});
    member.read = member.read || access[slot].read;
    member.written = member.written || access[slot].written;
    for (const Slot other : matrices) {
      member.is_updated = member.is_updated || (access[slot].written && access[other].read &&
                                                call[slot].data == call[other].data);
    }
    member.may_upload = member.may_upload || !residence->is_kept() ||
                        static_cast<double>(span_of(call, slot).bytes()) == residence->bytes();
    member.is_replaced =
        !member.read &&
        access[slot].elements() == Access{residence->rows(), residence->cols()}.elements();
  }
  // In one order, so that two calls never wait for each other.
  std::ranges::sort(members_, {}, &Member::residence);
  for (const Member& member : members_) {
    holds_.emplace_back(*member.residence, member.written);
    member.residence->check_host();
  }
}

ResidentCall::~ResidentCall() {
  for (const Member& member : members_) {
    if (member.has_twin) {
      member.residence->leave_twin();
    }
  }
}

detail::DevicePtr ResidentCall::home() const {
  detail::DevicePtr best;
  double most = 0;
  for (const Member& member : members_) {
    const detail::DevicePtr device = member.residence->status().device;
    const double weight = member.residence->is_foreign() ? INFINITY : member.residence->bytes();
    if (device && weight > most) {
      best = device;
      most = weight;
    }
  }
  return best;
}

bool ResidentCall::has_stranded_input() const {
  return std::ranges::any_of(members_, [](const Member& member) {
    return !member.is_replaced && !member.residence->status().on_host;
  });
}

// A result that must be written through takes the usual way to the host, which survives any
// failure.
bool ResidentCall::may_have_twin(const Member& member, const detail::DevicePtr& device,
                                 const Limits& limits) {
  const detail::Residence& residence = *member.residence;
  if (residence.is_foreign() || !member.may_upload) {
    return residence.status().device == device;
  }
  return !(member.written && residence.writes_through()) &&
         residence.bytes() <= static_cast<double>(limits.device_bytes);
}

Call ResidentCall::priced(const detail::DevicePtr& device, const Limits& limits,
                          Moves& moves) const {
  Call call = call_;
  for (const Member& member : members_) {
    const auto [on_host, twins_device, reuse] = member.residence->status();
    const bool is_foreign = member.residence->is_foreign();
    const double bytes = member.residence->bytes();
    const double share = member.is_replaced             ? 0
                         : is_foreign || member.written ? bytes
                                                        : bytes / reuse.expected_uses();
    moves.for_cpu.download_bytes += on_host ? 0 : share;
    if (!may_have_twin(member, device, limits)) {
      moves.for_gpu.download_bytes += on_host ? 0 : share;
      continue;
    }
    if (!twins_device || twins_device != device) {
      // What the device updates stays there for the next update.
      moves.for_gpu.upload_bytes += std::min(share, bytes / reuse.expected_uses());
      moves.for_gpu.download_bytes += on_host ? 0 : share;
    }
    if (member.written) {
      moves.for_gpu.download_bytes += reuse.will_be_read_by_program() ? bytes : 0;
      moves.for_cpu.upload_bytes += is_foreign || reuse.will_be_used_on_device() ? bytes : 0;
    }
    for (const Slot slot : matrices) {
      if (Storage& storage = call[slot]; storage.residence == member.residence) {
        storage.twin = storage.data;
      }
    }
  }
  return call;
}

Call ResidentCall::move_to(const detail::DevicePtr& device, const Limits& limits) {
  Call call = call_;
  for (Member& member : members_) {
    try {
      member.has_twin = may_have_twin(member, device, limits) &&
                        member.residence->place(device, limits, !member.is_replaced);
    } catch (const OutOfMemory&) {
      // It streams through the pipeline, as any other operand does.
    }
    if (!member.has_twin && !member.is_replaced) {
      member.residence->fetch();
    }
    for (const Slot slot : matrices) {
      if (Storage& storage = call[slot]; member.has_twin && storage.residence == member.residence) {
        storage = member.residence->with_twin(storage);
      }
    }
  }
  const RoutineSpec& routine = spec_of(call);
  const Accesses access = accesses(call);
  for (const Slot slot : {Slot::a, Slot::b}) {
    const bool is_inspected = routine.pipeline == Pipeline::solver
                                  ? slot == Slot::a
                                  : routine.is_lapack() && access[slot].part != Part::full;
    if (const Storage& square = call[slot]; is_inspected && square.twin != nullptr) {
      square.residence->fetch_diagonal(square, std::min(access[slot].rows, call.n));
    }
  }
  return call;
}

void ResidentCall::move_to_host(bool wrote_twin) {
  for (Member& member : members_) {
    if (!std::exchange(member.has_twin, false)) {
      continue;
    }
    member.residence->leave_twin();
    if (wrote_twin && member.written && (member.is_updated || member.residence->status().on_host)) {
      member.residence->spoil_twin("the device failed while it was overwriting it");
    }
  }
  for (const Member& member : members_) {
    if (!member.is_replaced) {
      member.residence->fetch();
    }
  }
}

void ResidentCall::finish(bool on_device, bool succeeded) {
  for (const Member& member : members_) {
    if (member.read) {
      member.residence->note_use(on_device);
    }
    if (member.written && member.has_twin) {
      member.residence->device_wrote();
    } else if (member.written && (succeeded || !member.is_replaced)) {
      member.residence->host_wrote();
    }
  }
}

}  // namespace breakeven::residency
