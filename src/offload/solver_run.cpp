#include "host/matrix.hpp"
#include "offload/early_rows.hpp"
#include "offload/halves.hpp"
#include "offload/pipeline.hpp"
#include "offload/pivot_checks.hpp"
#include "offload/regions.hpp"
#include "offload/resume.hpp"
#include "routines/methods.hpp"
#include "routines/stages.hpp"
#include "routines/turning.hpp"

#include <algorithm>
#include <optional>

namespace breakeven::offload {
namespace {

/// Pivots and status words cross the link as columns of 8-byte elements.
constexpr ScalarType word = ScalarType::d;
/// Room for the 32-bit `info` of each kernel.
constexpr Index status_words = 2;

class SolverRun final : public Run {
 public:
  SolverRun(const Call& call, int threads)
      : call_(call),
        routine_(spec_of(call)),
        access_(accesses(call)),
        threads_(threads),
        words_(static_cast<std::size_t>(pivot_count(call) + status_words)) {}

  void on_device(Attempt& attempt) override {
    if (!routine_.has(Trait::factors) && has_unusable_factors(call_)) {
      throw Unusual{Redo::failed_factorization};
    }
    lay_out(attempt);
    upload(attempt);
    try {
      if (routine_.has(Trait::factors)) {
        factor(attempt);
      }
      if (routine_.has(Trait::solves) || routine_.has(Trait::inverts)) {
        apply_factors(attempt);
      }
      commit(attempt);
    } catch (...) {
      if (early_rows_) {
        early_rows_->restore(committed_columns());
      }
      throw;
    }
  }

  [[nodiscard]] bool has_committed() const override {
    return (a_download_ && a_download_->confirmed > 0) ||
           (b_download_ && b_download_->confirmed > 0);
  }

  Index finish_on_host(const host::Executor& host) override {
    if (a_download_) {
      commit_pivots();
      const Index info = resume_factorization(host, factor_stage(call_), committed_columns());
      if (info != 0) {
        return info;
      }
    }
    const Range missing = b_download_ ? b_download_->missing_columns() : Range{0, access_.b.cols};
    if (missing.empty()) {
      return 0;
    }
    Call rest = call_;
    rest.k = missing.size();
    rest.b = call_.b.at(0, missing.begin, call_.scalar);
    if (!has(call_, Trait::preserves_inputs)) {
      return host.run(solve_stage(rest));
    }
    rest.c = call_.c.at(0, missing.begin, call_.scalar);
    return host.run(rest);
  }

 private:
  [[nodiscard]] Index word_count() const { return static_cast<Index>(words_.size()); }

  [[nodiscard]] Index committed_columns() const {
    const Range missing = a_download_ ? a_download_->missing_columns() : Range{0, call_.n};
    return missing.empty() ? call_.n : missing.begin;
  }

  /// Whether an upper triangle is factored as the lower one of its adjoint.
  [[nodiscard]] bool mirrors() const {
    return method_of(call_) == Method::lower && call_.triangle == Triangle::upper;
  }

  /// Always staged, since outputs overwrite inputs.
  [[nodiscard]] transfer::Block block(Slot operand, Storage host, Storage device) const {
    const Access& access = access_[operand];
    return {host.staged(), device, access.rows, access.cols, call_.scalar, access.part};
  }

  [[nodiscard]] transfer::Block words_block() const {
    return {storage_of(words_.data(), word_count()), device_words_, word_count(), 1, word};
  }

  /// What makes the device's operand from the one that is uploaded.
  [[nodiscard]] Transpose turn_on_arrival(Slot slot) const {
    if (slot == Slot::a && mirrors()) {
      return Transpose::adjoint;
    }
    return is_turned_on_arrival(call_, slot) ? turn_of(call_[slot]) : Transpose::none;
  }

  /// All of an operand, as it is stored.
  [[nodiscard]] Region whole(Slot slot) const {
    const Access stored = as_stored(access_[slot], call_[slot]);
    return {{0, stored.rows}, {0, stored.cols}};
  }

  Storage landing_for(Attempt& attempt, Slot slot) const {
    const auto [rows, cols] = whole(slot);
    return turn_on_arrival(slot) == Transpose::none
               ? device_[slot]
               : attempt.carve(rows.size(), cols.size(), call_.scalar);
  }

  transfer::JobPtr upload_part(Attempt& attempt, Slot slot, Storage landing, Region part) const {
    const auto [rows, cols] = part;
    Storage host = call_[slot].staged().at(rows.begin, cols.begin, call_.scalar);
    host.turned = host.conjugated = false;
    return attempt.upload(
        {host, landing.at(rows.begin, cols.begin, call_.scalar), rows.size(), cols.size(),
         call_.scalar, rows == cols ? access_[slot].part : Part::full},
        true);
  }

  void turn_part(Attempt& attempt, Slot slot, Storage landing, Region part) const {
    if (const Transpose turn = turn_on_arrival(slot); turn != Transpose::none) {
      const auto [rows, cols] = part;
      attempt.lane().kernels->copy(call_.scalar, cols.size(), rows.size(),
                                   landing.at(rows.begin, cols.begin, call_.scalar),
                                   device_[slot].at(cols.begin, rows.begin, call_.scalar), turn);
    }
  }

  void lay_out(Attempt& attempt) {
    attempt.begin(words_.size() * sizeof(Index));
    device_ = call_;
    device_.c = {};
    device_.a = attempt.carve(device_rows(call_), access_.a.cols, call_.scalar);
    device_.b = attempt.carve(access_.b.rows, access_.b.cols, call_.scalar);
    device_words_ = attempt.carve(word_count(), 1, word);
    device_.pivots = {device_words_.at(status_words, 0, word).data};
    uploaded_a_ = landing_for(attempt, Slot::a);
    uploaded_b_ = landing_for(attempt, Slot::b);
    if (mirrors()) {
      device_.triangle = Triangle::lower;
    }
    std::vector<Call> kernels{last_kernel()};
    if (const Index early = attempt.tiling().depth; early > 0) {
      steps_ = factor_steps(factor_stage(device_), early);
      kernels.insert(kernels.end(), {steps_->first, steps_->second});
      for (strips_ = {{0, early}}; strips_.back().end < call_.n;) {
        const Index next = strips_.back().end;
        strips_.push_back({next, std::min(next + attempt.tiling().tile_cols, call_.n)});
      }
    } else if (routine_.has(Trait::factors)) {
      kernels.push_back(factor_stage(device_));
    }
    attempt.reserve_workspace(kernels);
  }

  [[nodiscard]] Call last_kernel() const {
    return routine_.has(Trait::solves) ? solve_stage(device_) : device_;
  }

  /// The parts of a as it is stored, in the order of their upload. If it is factored in two steps,
  /// the first part is all that the first step needs.
  [[nodiscard]] std::vector<Region> parts_of_a() const {
    if (!steps_) {
      return {whole(Slot::a)};
    }
    const Range rows{0, access_.a.rows};
    const Range early{0, steps_->first.n};
    const Range late{early.end, access_.a.cols};
    if (routine_.has(Trait::lu)) {
      std::vector<Region> parts;
      parts.reserve(strips_.size());
      for (const Range cols : strips_) {
        parts.push_back(call_.a.turned ? Region{cols, rows} : Region{rows, cols});
      }
      return parts;
    }
    return {{early, early},
            access_.a.part == Part::lower ? Region{late, early} : Region{early, late},
            {late, late}};
  }

  void upload(Attempt& attempt) {
    if (routine_.has(Trait::cholesky) || device_.a.ld != access_.a.rows) {
      // The result is checked in one piece, and pooled memory may hold anything.
      const std::size_t bytes = transfer::bytes_of(device_.a.ld * call_.n, call_.scalar);
      attempt.runtime().zero(device_.a.data, bytes);
      if (mirrors()) {
        attempt.runtime().zero(uploaded_a_.data, bytes);
      }
    }
    for (Index i = 0; i < pivot_count(call_) && !routine_.has(Trait::factors); ++i) {
      words_[status_words + i] = call_.pivots.get(i);
    }
    const transfer::JobPtr words = attempt.upload(words_block(), false);
    for (const Region& part : parts_of_a()) {
      a_uploads_.push_back(upload_part(attempt, Slot::a, uploaded_a_, part));
    }
    b_upload_ = upload_part(attempt, Slot::b, uploaded_b_, whole(Slot::b));
    await(attempt, words);
    await_part(attempt, 0);
  }

  void await_part(Attempt& attempt, std::size_t number) {
    await(attempt, a_uploads_[number]);
    turn_part(attempt, Slot::a, uploaded_a_, parts_of_a()[number]);
  }

  static void await(Attempt& attempt, const transfer::JobPtr& upload) {
    attempt.runtime().settle(*upload);
    attempt.use(*upload);
  }

  void launch_with_status(Attempt& attempt, const Call& kernel) {
    attempt.launch(kernel, device_words_.as<std::int32_t>() + statuses_used_++);
  }

  void cholesky_in_two_steps(Attempt& attempt) {
    launch_with_status(attempt, steps_->first);
    for (std::size_t number = 1; number < a_uploads_.size(); ++number) {
      await_part(attempt, number);
    }
    attempt.launch(steps_->solve);
    attempt.launch(steps_->update);
    launch_with_status(attempt, steps_->second);
  }

  void lu_in_two_steps(Attempt& attempt) {
    const auto& [first, solve, update, second] = *steps_;
    device::Kernels& kernels = *attempt.lane().kernels;
    launch_with_status(attempt, first);
    for (std::size_t number = 1; number < strips_.size(); ++number) {
      await_part(attempt, number);
      const Range cols{strips_[number].begin - first.n, strips_[number].end - first.n};
      const Call its_solve = restricted(solve, {{0, solve.m}, cols});
      kernels.swap_rows(call_.scalar, its_solve.b, cols.size(), first.pivots, first.n);
      attempt.launch(its_solve);
      attempt.launch(restricted(update, {{0, update.m}, cols}));
    }
    if (attempt.tiling().downloads_early) {
      transfer::Block rows = block(Slot::a, call_.a, device_.a);
      rows.rows = first.n;
      early_rows_.emplace(attempt.runtime(), transfer::Request{rows, attempt.tiling().staging},
                          attempt.runtime().events().record(*attempt.lane().stream), threads_);
    }
    launch_with_status(attempt, second);
    kernels.swap_rows(call_.scalar, update.a, first.n, second.pivots, pivot_count(second));
  }

  void factor(Attempt& attempt) {
    if (steps_) {
      routine_.has(Trait::lu) ? lu_in_two_steps(attempt) : cholesky_in_two_steps(attempt);
    } else {
      launch_with_status(attempt, factor_stage(device_));
    }
    await(attempt, b_upload_);
    // Seen with a leading dimension one larger, the diagonal is a row.
    const Index count = square_order(call_);
    scratch_ = host::Matrix(1, count, call_.scalar);
    check(attempt, device_.a, access_.a,
          {scratch_.storage(), {device_.a.data, device_.a.ld + 1}, 1, count, call_.scalar});
    const auto largest = std::ranges::max(a_uploads_, {}, &transfer::Job::largest_magnitude);
    require_sound_pivots(call_, scratch_.storage(), largest->largest_magnitude);
    if (steps_ && routine_.has(Trait::lu)) {
      for (Index i = steps_->first.n; i < count; ++i) {
        words_[status_words + i] += steps_->first.n;
      }
      if (routine_.has(Trait::solves)) {
        await(attempt, attempt.upload(words_block(), false));
      }
    }
  }

  void apply_factors(Attempt& attempt) {
    await(attempt, b_upload_);
    turn_part(attempt, Slot::b, uploaded_b_, whole(Slot::b));
    launch_with_status(attempt, last_kernel());
    const Slot result = routine_.has(Trait::solves) ? Slot::b : Slot::a;
    check(attempt, device_[result], access_[result], {});
  }

  /// Waits for the kernels, fetches their statuses and `also`, and throws if they went wrong.
  void check(Attempt& attempt, Storage result, const Access& access, const transfer::Block& also) {
    const bool is_finite =
        attempt.lane().kernels->all_finite(call_.scalar, result.data, result.ld * access.cols);
    for (const transfer::JobPtr& job : {attempt.download(words_block()), attempt.download(also)}) {
      attempt.runtime().wait(*job);
    }
    if (words_[0] != 0 || words_[1] != 0) {
      throw Unusual{Redo::failed_factorization};
    }
    if (!is_finite) {
      throw Unusual{Redo::non_finite_result};
    }
  }

  void commit(Attempt& attempt) {
    if (routine_.has(Trait::inverts) && call_.a.twin == nullptr) {
      // Half an inverse and half its factors cannot be completed, so it comes through scratch.
      scratch_ = host::Matrix(call_.n, call_.n, call_.scalar);
      attempt.runtime().wait(*attempt.download(block(Slot::a, scratch_.storage(), device_.a)));
      host::copy(scratch_.storage(), call_.a, {call_.n, call_.n, call_.scalar, access_.a.part},
                 threads_);
      return;
    }
    if (access_.a.written) {
      if (mirrors()) {
        attempt.lane().kernels->copy(call_.scalar, call_.n, call_.n, device_.a, uploaded_a_,
                                     Transpose::adjoint);
        attempt.lane().stream->synchronize();
      }
      const Index arrived = early_rows_ ? early_rows_->finish() : 0;
      transfer::Block rest = block(Slot::a, call_.a.at(arrived, 0, call_.scalar),
                                   uploaded_a_.at(arrived, 0, call_.scalar));
      rest.rows -= arrived;
      a_download_ = attempt.download(rest);
      attempt.runtime().wait(*a_download_);
      commit_pivots();
    }
    if (routine_.has(Trait::solves)) {
      const Storage solution = has(call_, Trait::preserves_inputs) ? call_.c : call_.b;
      b_download_ = attempt.download(block(Slot::b, solution, device_.b));
      attempt.runtime().wait(*b_download_);
    }
  }

  void commit_pivots() const {
    for (Index i = 0; i < pivot_count(call_); ++i) {
      call_.pivots.set(i, words_[status_words + i]);
    }
  }

  Call call_;
  const RoutineSpec& routine_;
  Accesses access_;
  int threads_;
  Call device_;
  Storage uploaded_a_;
  Storage uploaded_b_;
  std::optional<FactorSteps> steps_;
  /// The columns of an LU's first step, and then those of each later upload.
  std::vector<Range> strips_;
  int statuses_used_ = 0;
  /// The kernels' statuses, then the pivots.
  std::vector<Index> words_;
  Storage device_words_;
  host::Matrix scratch_;
  std::vector<transfer::JobPtr> a_uploads_;
  transfer::JobPtr b_upload_;
  std::optional<EarlyRows> early_rows_;
  transfer::JobPtr a_download_;
  transfer::JobPtr b_download_;
};

}  // namespace

std::unique_ptr<Run> solver_run(const Call& call, int threads) {
  return std::make_unique<SolverRun>(call, threads);
}

}  // namespace breakeven::offload
