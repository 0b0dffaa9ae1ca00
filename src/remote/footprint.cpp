#include "remote/footprint.hpp"

#include "routines/batch.hpp"

namespace breakeven::remote {
namespace {

class Footprint {
 public:
  explicit Footprint(const std::function<void(const Extent&)>& visit) : visit_(visit) {}

  /// The other commands touch no memory.
  void operator()(const auto& /*command*/) const {}

  void operator()(const CopyRuns& command) const {
    const device::Copy& copy = command.copy;
    const auto space = [&](Direction if_pinned) {
      return command.direction == if_pinned ? MemorySpace::pinned : MemorySpace::device;
    };
    runs(space(Direction::down), copy.to, copy.to_pitch, copy.width, copy.height);
    runs(space(Direction::up), copy.from, copy.from_pitch, copy.width, copy.height);
  }

  void operator()(const Zero& command) const {
    runs(MemorySpace::device, command.data, 0, command.bytes, 1);
  }

  void operator()(const Launch& command) const {
    const Call& call = command.call;
    const Accesses access = accesses(call);
    for (const Slot slot : operands) {
      // The items of a batch of products may all be one matrix.
      const bool is_shared = is_batch(call.routine) && call[slot].ld == 0 && !access[slot].written;
      if (const Access& operand = access[slot]; operand.used()) {
        matrix(call[slot], operand.rows, is_shared ? 1 : operand.cols,
               operand.type_in(call.scalar));
      }
    }
    array(call.pivots.data, pivot_count(call), sizeof(Index));
    if (has(call, Trait::factors_items)) {
      constexpr Index numbers = sizeof(ItemFindings) / sizeof(double);
      matrix({call.tau.data, numbers}, numbers, call.batch, ScalarType::d);
    }
    const device::Workspace& workspace = command.workspace;
    runs(MemorySpace::device, workspace.data, 0, workspace.bytes, 1);
    const bool gives_info = spec_of(call).is_lapack() && !is_batch(call.routine);
    array(workspace.info, gives_info || workspace.info != nullptr ? 1 : 0, sizeof(std::int32_t));
  }

  void operator()(const CopyMatrix& command) const {
    const Access from = specs::input(command.rows, command.cols, command.op);
    matrix(command.from, from.rows, from.cols, command.scalar);
    matrix(command.to, command.rows, command.cols, command.scalar);
  }

  void operator()(const AddMirror& command) const {
    CopyMatrix square = command.square;
    square.cols = square.rows;
    (*this)(square);
  }

  void operator()(const SwapRows& command) const {
    matrix(command.matrix, command.count, command.cols, command.scalar);
    array(command.pivots.data, command.count, sizeof(Index));
  }

  void operator()(const SurveyBlock& command) const {
    const device::SurveyedBlock& block = command.block;
    matrix(block.matrix, block.rows, block.cols, block.scalar);
  }

  void operator()(const Scan& command) const {
    array(command.data, command.count, element_bytes(command.scalar));
  }

 private:
  void runs(MemorySpace space, const void* data, std::size_t pitch, std::size_t width,
            std::size_t height) const {
    if (height > 1 && pitch < width) {
      throw Malformed("an operand's columns overlap");
    }
    if (width > 0 && height > 0) {
      visit_({space, data,
              static_cast<double>(height - 1) * static_cast<double>(pitch) +
                  static_cast<double>(width)});
    }
  }

  void columns(const void* data, Index ld, Index rows, Index cols, Index element) const {
    if (rows < 0 || cols < 0 || rows > INT64_MAX / element ||
        (rows > 0 && cols > 0 && reinterpret_cast<std::uintptr_t>(data) % element != 0)) {
      throw Malformed("an operand is out of range, or not aligned");
    }
    runs(MemorySpace::device, data, ld * element, rows * element, cols);
  }

  void array(const void* data, Index count, Index element) const {
    columns(data, 0, count, 1, element);
  }

  void matrix(Storage storage, Index rows, Index cols, ScalarType scalar) const {
    columns(storage.data, storage.ld, rows, cols, element_bytes(scalar));
  }

  const std::function<void(const Extent&)>& visit_;
};

}  // namespace

void for_each_extent(const Command& command, const std::function<void(const Extent&)>& visit) {
  std::visit(Footprint(visit), command);
}

}  // namespace breakeven::remote
