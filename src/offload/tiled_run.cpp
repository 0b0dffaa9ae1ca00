#include "offload/flags.hpp"
#include "offload/item_checks.hpp"
#include "offload/pipeline.hpp"
#include "offload/schedule.hpp"
#include "routines/batch.hpp"

#include <algorithm>
#include <cmath>
#include <thread>

namespace breakeven::offload {
namespace {

/// The calling thread moves each step along as far as it can go, and copies chunks in between.
class TiledRun final : public Run {
 public:
  explicit TiledRun(const Call& call) : call_(call) {}

  void on_device(Attempt& attempt) override {
    attempt.begin();
    // Once one panel has overwritten a twin, it is too late to leave the call to the host.
    if (overwrites_twin_of_b() &&
        !std::isfinite(attempt.inspect_twin({call_.b, {}, call_.m, call_.n, call_.scalar}))) {
      throw Unusual{Redo::non_finite_input};
    }
    steps_ = (is_batch(call_.routine) ? batch_schedule : schedule)(
        call_, attempt.tiling(),
        [&](Index rows, Index cols) { return attempt.carve(rows, cols, call_.scalar); });
    progress_.resize(steps_.size());
    // No later step is deeper than the first. A vendor may have another kernel for a short last
    // one.
    std::vector<Call> kernels = steps_.front().kernels;
    if (has(call_, Trait::factors_items)) {
      kernels.push_back(steps_.back().kernels.front());
    }
    attempt.reserve_workspace(kernels);
    start_uploads(attempt);
    const transfer::JobPtr pages = attempt.prepare_pages(call_.c, accesses(call_).c, call_.scalar);
    for (transfer::Backoff backoff; ended_ < steps_.size();) {
      start_uploads(attempt);
      launch_kernels(attempt);
      start_downloads(attempt);
      backoff.step(end_steps() || attempt.runtime().help() || await_kernels());
    }
    if (pages) {
      attempt.runtime().settle(*pages);
    }
  }

  [[nodiscard]] bool has_committed() const override {
    // What has reached a twin is not on the host, and a batch of factorizations has its inputs
    // still.
    const Storage& output = accesses(call_).b.written ? call_.b : call_.c;
    if (output.twin != nullptr || has(call_, Trait::factors_items)) {
      return false;
    }
    return std::ranges::any_of(progress_, [](const Progress& step) {
      return step.delivered || std::ranges::any_of(step.downloads, [](const transfer::JobPtr& job) {
               return job->confirmed > 0;
             });
    });
  }

  [[nodiscard]] bool has_spoiled_input() const override {
    return computed_ > 0 && (call_.c.data == call_.a.data || call_.c.data == call_.b.data) &&
           call_.c.data != nullptr;
  }

  Index finish_on_host(const host::Executor& host) override {
    for (std::size_t i = ended_; i < steps_.size(); ++i) {
      const std::vector<transfer::JobPtr>& downloads = progress_[i].downloads;
      for (std::size_t j = 0; j < steps_[i].outputs.size(); ++j) {
        Region region = steps_[i].outputs[j].region;
        if (j < downloads.size()) {
          const Range missing = downloads[j]->missing_columns();
          region.cols = {region.cols.begin + missing.begin, region.cols.begin + missing.end};
        }
        if (is_batch(call_.routine)) {
          host.run(items_of(call_, region.cols));
        } else if (!region.cols.empty()) {
          std::ranges::for_each(calls_for(call_, region), [&](const Call& c) { host.run(c); });
        }
      }
    }
    return 0;
  }

 private:
  struct Progress {
    std::vector<transfer::JobPtr> uploads;
    transfer::EventPtr computed;
    std::vector<transfer::JobPtr> downloads;
    bool delivered = false;
  };

  [[nodiscard]] bool overwrites_twin_of_b() const {
    return call_.b.twin != nullptr && accesses(call_).b.written;
  }

  void start_uploads(Attempt& attempt) {
    // Blocked triangular kernels spread an infinity or NaN differently from the host's.
    const bool inspect = accesses(call_).b.written || has(call_, Trait::factors_items);
    for (; started_ < steps_.size() && steps_[started_].after <= ended_; ++started_) {
      for (const transfer::Block& block : steps_[started_].uploads) {
        const bool is_inspected = overwrites_twin_of_b() && block.part == Part::full;
        progress_[started_].uploads.push_back(attempt.upload(block, inspect && !is_inspected));
      }
      launch_kernels(attempt);
    }
  }

  void launch_kernels(Attempt& attempt) {
    for (; launched_ < started_; ++launched_) {
      Progress& step = progress_[launched_];
      if (!std::ranges::all_of(step.uploads, &transfer::Job::settled)) {
        return;
      }
      for (const transfer::JobPtr& upload : step.uploads) {
        attempt.use(*upload);
      }
      for (const Call& kernel : steps_[launched_].kernels) {
        attempt.launch(kernel);
      }
      for (const Output& output : steps_[launched_].outputs) {
        survey(attempt, call_, output);
      }
      step.computed = attempt.runtime().events().record(*attempt.lane().stream);
      // A launch may take long, or wait for the kernels before it.
      start_downloads(attempt);
    }
  }

  void check_items(Attempt& attempt, const Call& group) {
    findings_.resize(group.batch);
    constexpr Index numbers = sizeof(ItemFindings) / sizeof(double);
    attempt.runtime().wait(*attempt.download({storage_of(findings_.data(), numbers),
                                              {group.tau.data, numbers},
                                              numbers,
                                              group.batch,
                                              ScalarType::d}));
    require_usual(group, findings_);
  }

  void start_downloads(Attempt& attempt) {
    const bool reads_output =
        std::ranges::any_of(accesses(call_).of_matrices(),
                            [](const Access& access) { return access.read && access.written; });
    for (; computed_ < launched_ && progress_[computed_].computed->done(); ++computed_) {
      Progress& step = progress_[computed_];
      step.computed.reset();
      require_finite_survey(attempt);
      if (has(call_, Trait::factors_items)) {
        check_items(attempt, steps_[computed_].kernels.front());
      }
      step.downloads.reserve(steps_[computed_].outputs.size());
      for (const Output& output : steps_[computed_].outputs) {
        // A direct copy that fails may have written anything, so it must not land on an input.
        transfer::Block block = output.block;
        block.host.pinned = block.host.pinned && !reads_output;
        step.downloads.push_back(attempt.download(block, commits_backward(call_)));
      }
    }
  }

  bool end_steps() {
    const std::size_t before = ended_;
    while (ended_ < computed_ &&
           std::ranges::all_of(progress_[ended_].downloads, &transfer::Job::arrived)) {
      Progress& step = progress_[ended_++];
      step.delivered = !step.downloads.empty();
    }
    return ended_ > before;
  }

  /// Only if nothing else can move meanwhile. Returns whether it did.
  bool await_kernels() {
    const bool only_kernels_remain =
        launched_ == started_ && ended_ == computed_ && computed_ < launched_;
    if (only_kernels_remain) {
      progress_[computed_].computed->wait();
    }
    return only_kernels_remain;
  }

  Call call_;
  Schedule steps_;
  std::vector<Progress> progress_;
  std::vector<ItemFindings> findings_;
  // The steps that have reached each stage are the first so many.
  std::size_t started_ = 0;
  std::size_t launched_ = 0;
  std::size_t computed_ = 0;
  std::size_t ended_ = 0;
};

}  // namespace

std::unique_ptr<Run> tiled_run(const Call& call) { return std::make_unique<TiledRun>(call); }

}  // namespace breakeven::offload
