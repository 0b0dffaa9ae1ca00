#include "api/admission.hpp"
#include "api/context_access.hpp"
#include "api/queue.hpp"
#include "fleet/exit_gate.hpp"
#include "system/guards.hpp"
#include "system/machine.hpp"

#include <breakeven/resident.hpp>

namespace breakeven::detail {
namespace {

/// False if the host must do it.
bool copy_on_device(Context& ctx, Operand from, Operand to) {
  if (from.residence == nullptr || to.residence == nullptr || from.order != to.order ||
      from.conjugated || to.residence->writes_through() || api::is_empty(to)) {
    return false;
  }
  if (to.order == Order::row_major) {
    from = api::transposed(from);
    to = api::transposed(to);
  }
  // A product with no b reads and writes what a copy does.
  residency::ResidentCall residents({.scalar = to.scalar,
                                     .m = to.rows,
                                     .n = to.cols,
                                     .k = to.cols,
                                     .a = api::storage_of(from),
                                     .c = api::storage_of(to)});
  const fleet::ExitPass pass;
  const DevicePtr device = from.residence->status().device;
  if (!pass || !device || device->retired()) {
    return false;
  }
  try {
    const system::QuietFloatingPoint quiet;
    const Call call = residents.move_to(
        device, ContextAccess::engine(ctx).limits(device->device().identity().memory_bytes));
    if (call.a.twin != nullptr && call.c.twin != nullptr) {
      transfer::Runtime& runtime = device->runtime();
      runtime.wait(*runtime.upload({{call.a, call.c.on_device(), to.rows, to.cols, to.scalar}}));
      residents.finish(true, true);
      return true;
    }
  } catch (const DeviceError&) {
    residents.move_to_host(true);
  }
  return false;
}

}  // namespace

std::shared_ptr<Residence> make_residence(Operand& shape, bool borrows,
                                          const ResidentOptions& options) {
  Operand extent = shape;
  extent.data = borrows ? shape.data : &extent;
  api::check_extent("Resident", {"the matrix", extent});
  api::check_on_host("Resident", {"the borrowed matrix", shape});
  api::check_contiguous("Resident", {"the borrowed matrix", shape});
  const Operand stored = shape.order == Order::row_major ? api::transposed(shape) : shape;
  auto residence = std::make_shared<Residence>(api::storage_of(stored), stored.rows, stored.cols,
                                               stored.scalar, options.write_through);
  shape.data = residence->host().data;
  shape.ld = residence->host().ld;
  return residence;
}

void touch(Residence* residence, Touch how) {
  if (residence == nullptr) {
    return;
  }
  const system::Uncancellable uncancellable;
  Operand whole = col_major(residence->host().as<float>(), residence->rows(), residence->cols(),
                            residence->host().ld);
  whole.scalar = residence->scalar();
  const bool writes = how != Touch::read;
  api::wait_for_conflicts(std::array{api::NamedOperand{"", whole, writes}});
  const Residence::Hold hold(*residence, writes);
  switch (how) {
    case Touch::read:
      residence->fetch();
      return residence->note_read_by_program();
    case Touch::write:
      residence->fetch();
      return residence->host_wrote();
    case Touch::invalidate:
      return residence->trust_host();
    case Touch::evict:
      return residence->evict();
    default:
      return residence->give_back();
  }
}

Copies copies_of(const Residence* residence) {
  if (residence == nullptr) {
    return {.host = true};
  }
  const Residence::Status status = residence->status();
  return {status.on_host, status.device != nullptr};
}

void copy(Context* ctx, Operand from, Operand to) {
  const system::Uncancellable uncancellable;
  std::optional<api::Admission> admission;
  if (ctx != nullptr) {
    const api::Admission::Parameter parameters[] = {{"from", from}, api::output("to", to)};
    admission.emplace(*ctx, "copy", parameters);
  } else {
    const api::NamedOperand source{"the source", from};
    api::check_extent("copy_of", source);
    if (from.residence == nullptr) {
      api::check_on_host("copy_of", source);
    }
    api::wait_for_conflicts(std::span(&source, 1));
  }
  api::check_same_shape("copy", {"from", from}, {"to", to});
  if (ctx == nullptr || !copy_on_device(*ctx, from, to)) {
    api::copy(from, to, Part::full, ctx != nullptr ? threads_of(*ctx) : system::usable_cores());
  }
}

}  // namespace breakeven::detail
