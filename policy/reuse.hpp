#pragma once

#include <algorithm>

namespace breakeven {

/// What a resident matrix's past says about its future. Each write begins a new version.
class Reuse {
 public:
  /// A program makes a matrix resident because it means to use it several times.
  explicit Reuse(double presumed_uses = 4) : last_{.uses = presumed_uses} {}

  /// The uses that would share the cost of moving this version: as many as the last version had, or
  /// as this one has had so far. So a move is made once the savings passed up would have paid for
  /// it.
  [[nodiscard]] double expected_uses() const { return std::max(last_.uses, now_.uses + 1); }

  /// Whether the next version will probably be wanted there, since this one was.
  [[nodiscard]] bool will_be_read_by_program() const { return now_.by_program; }
  [[nodiscard]] bool will_be_used_on_device() const { return now_.on_device; }

  void note_use(bool on_device) {
    ++now_.uses;
    now_.on_device = now_.on_device || on_device;
  }

  void note_read_by_program() { now_.by_program = true; }

  void note_write() {
    last_ = now_.uses > 0 || now_.by_program ? now_ : last_;
    now_ = {};
  }

 private:
  struct Version {
    double uses = 0;
    bool on_device = false;
    bool by_program = false;
  };

  Version now_;
  Version last_;
};

}  // namespace breakeven
