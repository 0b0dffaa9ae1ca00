#include "api/admission.hpp"
#include "api/context_access.hpp"
#include "api/queue.hpp"
#include "system/guards.hpp"

#include <breakeven/async.hpp>

#include <list>

namespace breakeven {
namespace detail {
namespace {

using Operands = std::array<api::NamedOperand, 3>;

bool is_real_output(const api::NamedOperand& argument) {
  try {
    api::check_extent("", argument);
    return argument.written;
  } catch (const InvalidArgument&) {
    return false;
  }
}

/// The queue's threads do not start a device in this process, so the caller's does.
void start_device_for(Context& ctx, const Call& shape, std::optional<Mode> mode) {
  engine::Router& router = ContextAccess::router(ctx);
  engine::Engine& engine = router.engine();
  if (!fleet::is_served(engine.options) && engine.fleet.state() == DeviceState::stopped &&
      router.predict(shape, mode.value_or(router.mode())).side == Side::gpu) {
    engine.starter.start_lead();
  }
}

/// `shape` has the sizes of the call that `run` makes.
Future start_task(Context& ctx, std::string_view operation, Operands operands, const Call& shape,
                  std::optional<Mode> mode,
                  std::function<Decision(Context&, const Operands&)> run) {
  // One call uploads, one computes, one downloads, and one has its upload queued.
  constexpr std::size_t workers_per_device = 4;
  auto task = std::make_shared<Task>();
  try {
    api::check_arguments(operation, operands);
    start_device_for(ctx, shape, mode);
    auto marks = std::make_shared<std::list<api::StreamMark>>();
    for (api::NamedOperand& argument : operands) {
      marks->emplace_back(ctx, operation, argument.name, argument.operand);
    }
    task->arguments.assign(operands.begin(), operands.end());
    task->work = [shared = std::make_shared<Context>(ContextAccess::share(ctx)), marks, operands,
                  run = std::move(run)] {
      std::ranges::for_each(*marks, &api::StreamMark::wait);
      return run(*shared, operands);
    };
    api::submit(task, workers_per_device * ContextAccess::engine(ctx).fleet.size());
  } catch (const std::exception&) {
    task->work = {};
    task->failure = std::current_exception();
    task->arguments.clear();
    std::ranges::copy_if(operands, std::back_inserter(task->arguments), is_real_output);
    api::submit_failed(task);
  }
  return Future(std::move(task));
}

}  // namespace

Future gemm_async(Context& ctx, Number alpha, Operand a, Operand b, Number beta, Operand c,
                  const GemmOptions& options) {
  return start_task(
      ctx, "gemm",
      {{{"a", a}, {"b", b}, {.name = "c", .operand = c, .written = true, .read = beta != 0.0}}},
      {.scalar = c.scalar, .m = c.rows, .n = c.cols, .k = a.cols}, options.mode,
      [=](Context& own, const Operands& x) {
        return gemm(own, alpha, x[0].operand, x[1].operand, beta, x[2].operand, options);
      });
}

Future solve_async(Context& ctx, Operand a, Operand b, Operand x, const SolveOptions& options) {
  return start_task(
      ctx, "solve",
      {{{"a", a}, {"b", b}, {.name = "x", .operand = x, .written = true, .read = false}}},
      {.routine = Routine::solve_lu, .scalar = a.scalar, .n = a.rows, .k = b.cols}, options.mode,
      [=](Context& own, const Operands& given) {
        return solve(own, given[0].operand, given[1].operand, given[2].operand, options);
      });
}

}  // namespace detail

Future& Future::operator=(Future&& other) noexcept {
  Future taken(std::move(other));
  task_.swap(taken.task_);
  return *this;
}

Future::~Future() {
  if (task_) {
    api::wait_for(*task_);
    api::forget(*task_);
  }
}

bool Future::ready() const { return !task_ || api::has_ended(*task_); }

void Future::wait() const {
  if (task_) {
    api::wait_for(*task_);
  }
}

Decision Future::get() {
  if (!task_) {
    throw InvalidArgument("get: the future is empty, or has been moved from");
  }
  wait();
  api::forget(*task_);
  if (!task_->has_ended) {
    throw Error("get: the call was still running when this process was forked");
  }
  if (task_->failure) {
    std::rethrow_exception(task_->failure);
  }
  return task_->decision;
}

}  // namespace breakeven
