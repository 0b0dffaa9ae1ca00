#pragma once

#include "engine/router.hpp"
#include "host/matrix.hpp"
#include "residency/residence.hpp"

#include <breakeven/detail/operand.hpp>

#include <optional>
#include <span>
#include <string>
#include <string_view>

// From the API's views to the column-major operands of a Call.
namespace breakeven::api {

using detail::Operand;

Operand transposed(Operand operand);
Operand conjugated(Operand operand);

/// Makes the matrix of a system or eigenproblem, and its `triangle`, readable in place. A Hermitian
/// matrix is the conjugate of its transpose, and a conjugated system has the conjugate solution.
/// Returns whether its other operands must be conjugated.
bool read_in_place(Operand& a, Triangle& triangle, bool hermitian);

/// A column that is stored as a row-major matrix needs no turning.
Operand as_columns(Operand b, bool conjugate);

/// Those of its elements.
double bytes_in(const Operand& operand);

/// "3x4".
std::string shape(const Operand& operand);

struct NamedOperand {
  std::string_view name;
  Operand operand;
  bool written = false;
  bool read = true;
};

inline bool is_empty(const Operand& operand) { return operand.rows == 0 || operand.cols == 0; }

/// Whether two views share an element, or one lies in the gaps of a strided one.
bool overlap(const Operand& a, const Operand& b);

/// Throws InvalidArgument unless each view can be addressed, and no output overlaps another view.
void check_arguments(std::string_view operation, std::span<const NamedOperand> arguments);

/// Throws InvalidArgument unless it is a plain view of host memory.
void check_on_host(std::string_view operation, const NamedOperand& argument);

/// Throws InvalidArgument if it has a step.
void check_contiguous(std::string_view operation, const NamedOperand& argument);

/// Throws InvalidArgument unless one view can be addressed.
void check_extent(std::string_view operation, const NamedOperand& argument);

/// Throws InvalidArgument, with both shapes, unless `matches`.
void check_shapes(bool matches, std::string_view operation, const NamedOperand& first,
                  const NamedOperand& second);

void check_same_shape(std::string_view operation, const NamedOperand& first,
                      const NamedOperand& second);

void check_square(std::string_view operation, const NamedOperand& argument);

/// Throws the error that a positive `info` stands for; otherwise returns the decision.
Decision decision_or_throw(std::string_view operation, const Call& call, engine::Outcome result);

/// Where a view's elements are, as a column-major matrix: the view's transpose, if it is row-major.
Storage storage_of(const Operand& operand);

/// A plain view of the corner of `matrix` that has the shape of `like`.
Operand view_of(const host::Matrix& matrix, Operand like);

/// The transposes that a routine can apply to an operand itself.
struct Forms {
  bool transpose = false;
  bool adjoint = false;
};

/// A view as a routine takes it, in place: under one of its `forms`, or else marked to be turned.
struct Taken {
  Storage storage;
  Transpose op = Transpose::none;
};

Taken take(const Operand& operand, Forms forms);

/// The same for a routine that has no forms.
Storage matrix_of(const Operand& operand);

/// Brings a view of a resident matrix to the host, for code that reads or writes it there.
class HostAccess {
 public:
  /// With `replaces`, the whole matrix is about to be written, and need not be fetched.
  HostAccess(const Operand& operand, bool writes, bool replaces = false);

  /// Records that it has been written.
  void commit() const;

 private:
  detail::Residence* residence_;
  std::optional<detail::Residence::Hold> hold_;
};

/// Copies `part` of one view to another of its shape.
void copy(const Operand& from, const Operand& to, Part part, int threads);

/// Fills the rest of a Hermitian matrix from one of its triangles.
void mirror(const Operand& matrix, Triangle given, int threads);

}  // namespace breakeven::api
