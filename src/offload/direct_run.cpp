#include "host/matrix.hpp"
#include "offload/flags.hpp"
#include "offload/pipeline.hpp"

namespace breakeven::offload {
namespace {

class DirectRun final : public Run {
 public:
  DirectRun(const Call& call, int threads) : call_(call), threads_(threads) {}

  void on_device(Attempt& attempt) override {
    attempt.begin_with_no_memory();
    const Accesses access = accesses(call_);
    Call kernel = call_;
    std::vector<transfer::JobPtr> uploads;
    for (const Slot slot : matrices) {
      const Storage& host = call_[slot];
      Storage& device = kernel[slot];
      if (host.twin != nullptr) {
        device = host.on_device();
      } else if (access[slot].used()) {
        device = attempt.take(access[slot].rows, access[slot].cols, call_.scalar);
        if (access[slot].read) {
          uploads.push_back(attempt.upload(block(host, device, access[slot]), false));
        }
      }
    }
    attempt.grow_workspace(kernel);
    for (const transfer::JobPtr& upload : uploads) {
      attempt.runtime().settle(*upload);
      attempt.use(*upload);
    }
    attempt.note_write_to(call_[output_]);
    attempt.launch(kernel);
    survey(attempt, call_, {block(call_[output_], kernel[output_], access[output_]), {}});
    attempt.lane().stream->synchronize();
    require_finite_survey(attempt);
    if (call_[output_].twin == nullptr) {
      deliver(attempt, kernel[output_], access[output_]);
    }
  }

  [[nodiscard]] bool has_committed() const override { return false; }
  Index finish_on_host(const host::Executor& host) override { return host.run(call_); }

 private:
  [[nodiscard]] transfer::Block block(Storage host, Storage device, const Access& access) const {
    return {host, device, access.rows, access.cols, call_.scalar, access.part};
  }

  /// An output that is an input too comes through scratch, so that the host can start afresh.
  void deliver(Attempt& attempt, Storage result, const Access& access) {
    if (access.read) {
      scratch_ = host::Matrix(access.rows, access.cols, call_.scalar);
    }
    const Storage landing = access.read ? scratch_.storage() : call_[output_];
    attempt.runtime().wait(*attempt.download(block(landing, result, access)));
    if (access.read) {
      host::copy(landing, call_[output_], {access.rows, access.cols, call_.scalar, access.part},
                 threads_);
    }
  }

  Call call_;
  Slot output_ = accesses(call_).c.used() ? Slot::c : Slot::b;
  int threads_;
  host::Matrix scratch_;
};

}  // namespace

std::unique_ptr<Run> direct_run(const Call& call, int threads) {
  return std::make_unique<DirectRun>(call, threads);
}

}  // namespace breakeven::offload
