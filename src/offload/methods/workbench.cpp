#include "offload/methods/workbench.hpp"

#include "routines/routines.hpp"

#include <algorithm>

namespace breakeven::offload {
namespace {

/// Only an iteration launches more than this many of the kernels that have an `info`.
constexpr Index most_statuses = 16;
/// A status or a pivot crosses the link as an element of its size.
constexpr ScalarType status_type = ScalarType::s;
constexpr ScalarType pivot_type = ScalarType::d;

}  // namespace

void Workbench::begin(Attempt& attempt) {
  attempt_ = &attempt;
  attempt.begin_with_no_memory();
  statuses_ = {attempt.take(most_statuses, 1, status_type), most_statuses, 1, status_type};
  write(Numbers(most_statuses), statuses_);
}

DeviceMatrix Workbench::matrix(Index rows, Index cols) {
  return {attempt_->take(rows, cols, scalar_), rows, cols, scalar_};
}

DeviceMatrix Workbench::reals(Index count) {
  return {attempt_->take(count, 1, real_type(scalar_)), count, 1, real_type(scalar_)};
}

// The clearing is on the upload stream, and kernels are ordered after it by the upload that every
// caller goes on to make.
DeviceMatrix Workbench::zeros(Index rows, Index cols) {
  const DeviceMatrix result = matrix(rows, cols);
  attempt_->runtime().zero(result.storage.data, transfer::bytes_of(rows * cols, scalar_));
  return result;
}

DeviceMatrix Workbench::identity(Index rows, Index cols) {
  const DeviceMatrix result = zeros(rows, cols);
  write(Numbers(static_cast<std::size_t>(std::min(rows, cols)), 1.0), result.diagonal());
  return result;
}

Pivots Workbench::pivots(Index count) { return {attempt_->take(count, 1, pivot_type).data}; }

Storage Workbench::scratch(Index rows, Index cols, ScalarType scalar) {
  return scratch_.emplace_back(rows, cols, scalar).storage();
}

double Workbench::load(Storage from, const DeviceMatrix& to, Part part) {
  // Never as pinned memory: only a staged upload is inspected.
  const transfer::JobPtr job =
      attempt_->upload({from.staged(), to.storage, to.rows, to.cols, to.scalar, part}, true);
  attempt_->runtime().settle(*job);
  attempt_->use(*job);
  return job->largest_magnitude;
}

void Workbench::write(const Numbers& from, const DeviceMatrix& to) {
  const Storage narrowed = scratch(to.rows, to.cols, to.scalar);
  with_scalar(to.scalar, [&]<class T>(T /*type*/) {
    std::ranges::transform(from, narrowed.as<T>(), narrow<T>);
  });
  load(narrowed, to);
}

void Workbench::permute_rows(const DeviceMatrix& matrix, const std::vector<Index>& order) {
  const Index count = matrix.rows;
  const Storage swaps = scratch(count, 1, pivot_type);
  for (Index i = 0; i < count; ++i) {
    // An earlier interchange may have moved the row that is wanted.
    Index place = order[i];
    while (place < i) {
      place = swaps.as<Index>()[place] - 1;
    }
    swaps.as<Index>()[i] = place + 1;
  }
  const Storage on_device = attempt_->take(count, 1, pivot_type);
  const transfer::JobPtr job = attempt_->upload({swaps, on_device, count, 1, pivot_type}, false);
  attempt_->runtime().settle(*job);
  attempt_->use(*job);
  attempt_->lane().kernels->swap_rows(scalar_, matrix.storage, matrix.cols, {on_device.data},
                                      count);
}

void Workbench::copy(const DeviceMatrix& from, const DeviceMatrix& to, Transpose op) {
  attempt_->lane().kernels->copy(scalar_, to.rows, to.cols, from.storage, to.storage, op);
}

void Workbench::add_mirror(const DeviceMatrix& from, const DeviceMatrix& to, Transpose op,
                           double weight) {
  attempt_->lane().kernels->add_mirror(scalar_, to.rows, from.storage, to.storage, op, weight);
}

void Workbench::launch(Call kernel) {
  kernel.scalar = scalar_;
  if (!spec_of(kernel).is_lapack()) {
    attempt_->launch(kernel);
    return;
  }
  if (unchecked_statuses_.end == most_statuses) {
    if (!succeeded()) {
      throw Unusual{Redo::failed_factorization};
    }
    unchecked_statuses_ = {};
  }
  attempt_->grow_workspace(kernel);
  attempt_->launch(kernel, statuses_.storage.as<std::int32_t>() + unchecked_statuses_.end++);
}

bool Workbench::succeeded() {
  const auto* statuses = fetch(statuses_).as<std::int32_t>();
  const Range range = unchecked_statuses_;
  unchecked_statuses_.begin = range.end;
  return std::all_of(statuses + range.begin, statuses + range.end,
                     [](std::int32_t info) { return info == 0; });
}

bool Workbench::is_finite(const DeviceMatrix& matrix) {
  return attempt_->lane().kernels->all_finite(matrix.scalar, matrix.storage.data,
                                              matrix.rows * matrix.cols);
}

double Workbench::largest_magnitude(const DeviceMatrix& matrix) {
  return attempt_->lane().kernels->largest_magnitude(matrix.scalar, matrix.storage.data,
                                                     matrix.rows * matrix.cols);
}

void Workbench::require_success(const DeviceMatrix& result) {
  if (!succeeded()) {
    throw Unusual{Redo::failed_factorization};
  }
  if (!is_finite(result)) {
    throw Unusual{Redo::non_finite_result};
  }
}

transfer::JobPtr Workbench::download(const DeviceMatrix& from, Storage to, Part part) {
  attempt_->lane().stream->synchronize();
  return attempt_->download({to, from.storage, from.rows, from.cols, from.scalar, part});
}

Storage Workbench::fetch(const DeviceMatrix& from, Part part) {
  const Storage result = scratch(from.rows, from.cols, from.scalar);
  attempt_->runtime().wait(*download(from, result, part));
  return result;
}

Numbers Workbench::read(const DeviceMatrix& from) {
  const Storage fetched = fetch(from);
  return with_scalar(from.scalar, [&]<class T>(T /*type*/) {
    return Numbers(fetched.as<T>(), fetched.as<T>() + from.rows * from.cols);
  });
}

std::vector<Index> Workbench::read(Pivots from, Index count) {
  const auto* list =
      fetch({storage_of(static_cast<Index*>(from.data), count), count, 1, pivot_type}).as<Index>();
  return {list, list + count};
}

Workbench::Outlet Workbench::outlet(Storage destination, Index rows, Index cols, bool holds_input) {
  const Storage landing =
      holds_input && destination.twin == nullptr ? scratch(rows, cols, scalar_) : destination;
  return {destination, landing,
          attempt_->prepare_pages(landing, specs::output(rows, cols), scalar_)};
}

void Workbench::deliver(const DeviceMatrix& result, const Outlet& outlet, Part part) {
  if (outlet.pages) {
    attempt_->runtime().settle(*outlet.pages);
  }
  if (result.rows == 0 || result.cols == 0) {
    return;
  }
  pending_.push_back(download(result, outlet.landing, part));
  if (outlet.landing.data != outlet.destination.data) {
    moves_.push_back(
        {outlet.landing, outlet.destination, {result.rows, result.cols, result.scalar, part}});
  }
}

void Workbench::deliver_vector(const DeviceMatrix& result, Storage destination) {
  deliver(result,
          {{destination.data, result.rows}, scratch(result.rows, 1, result.scalar), nullptr});
}

void Workbench::deliver_count(Index count, Index* destination) {
  if (destination != nullptr) {
    on_commit([=] { *destination = count; });
  }
}

void Workbench::deliver_pivots(std::vector<Index> pivots, Pivots destination) {
  on_commit([list = std::move(pivots), destination] {
    for (Index i = 0; i < std::ssize(list); ++i) {
      destination.set(i, list[i]);
    }
  });
}

void Workbench::finish_deliveries() {
  for (const transfer::JobPtr& job : pending_) {
    attempt_->runtime().wait(*job);
  }
}

void Workbench::commit() const {
  for (const Move& move : moves_) {
    host::copy(move.from, move.to, move.shape, threads_);
  }
  for (const auto& write : last_writes_) {
    write();
  }
}

}  // namespace breakeven::offload
