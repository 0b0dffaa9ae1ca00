#include "host/matrix.hpp"
#include "offload/pipeline.hpp"
#include "routines/turning.hpp"

#include <utility>

namespace breakeven::offload {
namespace {

/// A stride alone is gone once the operand is packed.
bool needs_kernel(const Storage& form) { return form.turned || form.conjugated; }

/// Nothing that the host would need is overwritten until every result has arrived, so after any
/// failure it starts afresh.
class TurningRun final : public Run {
 public:
  TurningRun(const Call& call, MakeRun make_plain, int threads)
      : call_(call),
        plain_(with_plain_twins(call)),
        access_(accesses(call)),
        make_plain_(std::move(make_plain)),
        threads_(threads) {}

  void on_device(Attempt& attempt) override {
    attempt.begin_with_no_memory();
    bring_in(attempt);
    plain_run_ = make_plain_(plain_);
    plain_run_->on_device(attempt);
    send_back(attempt);
  }

  [[nodiscard]] bool has_committed() const override { return false; }
  Index finish_on_host(const host::Executor& host) override { return host.run(call_); }

 private:
  struct Passage {
    Slot slot;
    transfer::Block block;
    transfer::JobPtr job{};
  };

  /// Between `host` and a matrix on the device that is laid out as the operand is stored.
  transfer::Block block_of(Attempt& attempt, Slot slot, Storage host) {
    const Access stored = as_stored(access_[slot], call_[slot]);
    const Storage device = !needs_kernel(call_[slot]) ? plain_[slot].on_device()
                                                      : spare(attempt, stored.rows, stored.cols);
    host.turned = host.conjugated = false;
    return {host, device, stored.rows, stored.cols, call_.scalar, stored.part};
  }

  Storage spare(Attempt& attempt, Index rows, Index cols) {
    return spares_.emplace_back(attempt.take(rows, cols, call_.scalar));
  }

  /// From the stored form to the plain one, or back. `to` is rows x cols.
  void turn(Attempt& attempt, const Storage& form, Storage from, Storage to, Index rows,
            Index cols) {
    device::Kernels& kernels = *attempt.lane().kernels;
    if (form.conjugated && !form.turned) {
      const Storage transpose = spare(attempt, cols, rows);
      kernels.copy(call_.scalar, cols, rows, from, transpose, Transpose::transpose);
      from = transpose;
    }
    if (needs_kernel(form)) {
      kernels.copy(call_.scalar, rows, cols, from, to, turn_of(form));
    }
  }

  [[nodiscard]] bool overwrites_input(Slot output) const {
    return call_[output].twin == nullptr && std::ranges::any_of(matrices, [&](Slot slot) {
             return access_[slot].read && call_[slot].data == call_[output].data;
           });
  }

  void bring_in(Attempt& attempt) {
    std::vector<Passage> arrivals;
    for (const Slot slot : matrices) {
      if (!is_held_on_device(call_, slot)) {
        continue;
      }
      plain_[slot].twin = attempt.take(access_[slot].rows, access_[slot].cols, call_.scalar).data;
      if (access_[slot].read) {
        // The kernel that turns multiplies by one, which makes a NaN of a complex infinity.
        const bool inspect = is_complex(call_.scalar) && needs_kernel(call_[slot]);
        const transfer::Block block = block_of(attempt, slot, call_[slot]);
        arrivals.push_back({slot, block, attempt.upload(block, inspect)});
      }
    }
    for (const Slot slot : matrices) {
      if (access_[slot].written) {
        prepare_landing(attempt, slot);
      }
    }
    for (const auto& [slot, block, job] : arrivals) {
      attempt.runtime().settle(*job);
      attempt.use(*job);
      turn(attempt, call_[slot], block.device, plain_[slot].on_device(), access_[slot].rows,
           access_[slot].cols);
    }
    attempt.lane().stream->synchronize();
    for (const Storage& stored : std::exchange(spares_, {})) {
      attempt.release(stored);
    }
  }

  void prepare_landing(Attempt& attempt, Slot slot) {
    Access stored = as_stored(access_[slot], call_[slot]);
    stored.read = false;
    Landing& landing = landings_.emplace_back(Landing{slot, call_[slot]});
    if (overwrites_input(slot)) {
      landing.scratch = host::Matrix(stored.rows, stored.cols, call_.scalar);
      landing.storage.data = landing.scratch.storage().data;
      landing.storage.ld = landing.scratch.storage().ld;
      landing.storage.step = 1;
      landing.storage.pinned = false;
    }
    landing.pages = attempt.prepare_pages(landing.storage, stored, call_.scalar);
  }

  void send_back(Attempt& attempt) {
    std::vector<Passage> departures;
    for (const Landing& landing : landings_) {
      const transfer::Block block = block_of(attempt, landing.slot, landing.storage);
      turn(attempt, call_[landing.slot], plain_[landing.slot].on_device(), block.device, block.rows,
           block.cols);
      departures.push_back({landing.slot, block});
      if (landing.pages) {
        attempt.runtime().settle(*landing.pages);
      }
    }
    attempt.lane().stream->synchronize();
    for (Passage& departure : departures) {
      departure.job = attempt.download(departure.block);
    }
    for (const Passage& departure : departures) {
      attempt.runtime().wait(*departure.job);
    }
    for (const Landing& landing : landings_) {
      if (const Access& access = access_[landing.slot]; overwrites_input(landing.slot)) {
        host::copy(landing.storage, call_[landing.slot],
                   {access.rows, access.cols, call_.scalar, access.part}, threads_);
      }
    }
  }

  /// Where a result reaches the host: in place, or in scratch memory that is laid out alike.
  struct Landing {
    Slot slot;
    Storage storage;
    host::Matrix scratch{};
    transfer::JobPtr pages{};
  };

  Call call_;
  Call plain_;
  Accesses access_;
  MakeRun make_plain_;
  int threads_;
  std::unique_ptr<Run> plain_run_;
  std::vector<Storage> spares_;
  std::vector<Landing> landings_;
};

}  // namespace

std::unique_ptr<Run> turning_run(const Call& call, MakeRun plain, int threads) {
  return std::make_unique<TurningRun>(call, std::move(plain), threads);
}

}  // namespace breakeven::offload
