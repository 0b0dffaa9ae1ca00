#pragma once

#include "api/admission.hpp"

#include <breakeven/batched.hpp>

// From the API's batches to the operands of a Call.
namespace breakeven::api {

using detail::Batch;

/// Checks and admits the operands of a batched call. `c` is written, and `b` may be no_items().
class BatchAdmission {
 public:
  BatchAdmission(Context& ctx, std::string_view operation, std::string_view result, Batch& a,
                 Batch& b, Batch& c, Operand values = {});

 private:
  std::array<Operand, 4> spans_;
  Admission admission_;
};

/// As many empty items as `like` has, for an operand that a call does not have.
Batch no_items(const Batch& like);

Operand item_at(const Batch& batch, Index i);

/// What a routine takes in place, besides plain items that have no padding.
struct Leeway {
  bool turned = false;
  bool shared = false;  ///< A stride of 0.
};

/// A batch as a Call takes it: in place if that can be, and otherwise as a copy.
class PackedBatch {
 public:
  PackedBatch(const Batch& batch, int threads, Leeway leeway = {});

  /// What a copy in one direction moves.
  [[nodiscard]] double copied_bytes() const;
  void read() const;
  void write_back() const;

  [[nodiscard]] Storage storage() const { return storage_; }
  [[nodiscard]] Transpose op() const { return op_; }

 private:
  [[nodiscard]] bool is_copy() const { return copy_.storage().data != nullptr; }
  void copy_items(bool is_outward) const;

  Batch batch_;
  int threads_;
  Storage storage_;
  Transpose op_ = Transpose::none;
  host::Matrix copy_;
};

/// Runs a batched call between the copies that its operands need.
engine::Outcome run_packed(Context& ctx, const Call& call, const PackedBatch& a,
                           const PackedBatch& b, const PackedBatch& c, std::optional<Mode> mode);

/// Large items gain nothing from each other's company, and empty ones are no batch to route.
bool runs_item_by_item(std::initializer_list<Batch> batches);

Decision item_by_item(Index count, const std::function<Decision(Index)>& run);

}  // namespace breakeven::api
