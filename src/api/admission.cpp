#include "api/admission.hpp"

#include "api/context_access.hpp"
#include "api/queue.hpp"
#include "basics/formatted.hpp"
#include "fleet/exit_gate.hpp"
#include "system/guards.hpp"

namespace breakeven::api {
namespace {

/// The device that a view's memory is on; for host memory, the first.
detail::DevicePtr device_for(Context& ctx, std::string_view operation, std::string_view name,
                             const Operand& operand) {
  engine::Engine& engine = detail::ContextAccess::engine(ctx);
  const bool is_on_device = operand.space == MemorySpace::device && !is_empty(operand);
  if (fleet::is_served(engine.options)) {
    throw InvalidArgument(formatted(
        "{}: {} is in device memory or names a stream, but the Context uses the GPU server",
        operation, name));
  }
  const system::QuietFloatingPoint quiet;
  const fleet::ExitPass pass;
  for (std::size_t number = 0;
       pass && engine.options.mode != Mode::cpu && number < engine.fleet.size(); ++number) {
    detail::DevicePtr device = engine.fleet[number].start();
    if (device && (!is_on_device || device->device().holds(operand.data))) {
      return device;
    }
  }
  pass.wait_out_exit();
  throw InvalidArgument(
      is_on_device
          ? formatted("{}: {} is in device memory, but no device in use has the address {}",
                      operation, name, operand.data)
          : formatted("{}: {} names a stream, but no device is in use", operation, name));
}

}  // namespace

StreamMark::StreamMark(Context& ctx, std::string_view operation, std::string_view name,
                       Operand& operand) {
  if (const auto stream = std::exchange(operand.stream, std::nullopt)) {
    const fleet::ExitPass pass;
    pass.wait_out_exit();
    device_ = device_for(ctx, operation, name, operand);
    event_ = device_->device().make_event(false);
    event_->record_on(*stream);
  }
}

StreamMark::~StreamMark() {
  if (const fleet::ExitPass pass; pass) {
    event_.reset();
  }
  // During exit the back end may be gone.
  [[maybe_unused]] const device::Event* abandoned = event_.release();
}

void StreamMark::wait() const {
  if (const fleet::ExitPass pass; pass && event_) {
    event_->wait();
  }
}

// Whether a strided input really shares an element with an output is costly to tell, so one that
// may is copied.
void Admission::set_apart(Context& ctx, std::string_view operation,
                          std::span<const Parameter> parameters) {
  for (const Parameter& input : parameters) {
    Operand& operand = input.operand;
    if (input.written || operand.step == 1) {
      continue;
    }
    const NamedOperand named{input.name, operand};
    check_extent(operation, named);
    if (std::ranges::any_of(parameters, [&](const Parameter& other) {
          check_extent(operation, {other.name, other.operand, other.written});
          return other.written && overlap(operand, other.operand);
        })) {
      wait_for_conflicts(std::span(&named, 1));
      StreamMark(ctx, operation, input.name, operand).wait();
      const Operand plain =
          view_of(copies_.emplace_back(operand.rows, operand.cols, operand.scalar), operand);
      api::copy(operand, plain, Part::full, detail::threads_of(ctx));
      operand = plain;
    }
  }
}

void Admission::admit(Context& ctx, std::string_view operation,
                      std::span<const Parameter> parameters) {
  set_apart(ctx, operation, parameters);
  std::array<NamedOperand, most_parameters> room;
  const auto arguments = std::span(room).first(parameters.size());
  std::ranges::transform(parameters, arguments.begin(), [](const Parameter& parameter) {
    return NamedOperand{parameter.name, parameter.operand, parameter.written};
  });
  check_arguments(operation, arguments);
  wait_for_conflicts(arguments);
  for (const Parameter& parameter : parameters) {
    if (parameter.operand.stream) {
      StreamMark(ctx, operation, parameter.name, parameter.operand).wait();
    }
    if (parameter.operand.space == MemorySpace::device) {
      adopt(ctx, operation, parameter);
    }
    if (detail::Residence* residence = parameter.operand.residence) {
      watched_.push_back({residence, parameter.written, residence->failed_fetches()});
      exceptions_ = std::uncaught_exceptions();
    }
  }
}

Admission::~Admission() {
  const bool met_loss = std::ranges::any_of(watched_, [](const Watched& operand) {
    return operand.residence->failed_fetches() != operand.failed_fetches;
  });
  if (met_loss && std::uncaught_exceptions() > exceptions_) {
    for (const Watched& operand : watched_) {
      if (operand.written) {
        operand.residence->lose_with_input();
      }
    }
  }
}

void Admission::adopt(Context& ctx, std::string_view operation, const Parameter& parameter) {
  Operand& operand = parameter.operand;
  if (!is_empty(operand)) {
    const Operand stored = operand.order == Order::row_major ? transposed(operand) : operand;
    adopted_.push_back(std::make_shared<detail::Residence>(
        storage_of(stored), stored.rows, stored.cols, stored.scalar,
        device_for(ctx, operation, parameter.name, operand),
        detail::ContextAccess::engine(ctx).limits(0)));
    operand.residence = adopted_.back().get();
    operand.data = operand.residence->host().data;
  }
  operand.space = MemorySpace::host;
}

}  // namespace breakeven::api
