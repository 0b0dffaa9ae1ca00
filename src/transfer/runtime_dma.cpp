// The Runtime's calls into the driver.
#include "transfer/runtime.hpp"

namespace breakeven::transfer {
namespace {

/// The DMA between a chunk's place on the device and `host`, where its first element is.
device::Copy dma(const Block& block, const Chunk& chunk, Storage host, bool is_upload) {
  const Storage device = block.device.at(chunk.rows.begin, chunk.cols.begin, block.scalar);
  const Storage to = is_upload ? device : host;
  const Storage from = is_upload ? host : device;
  return {to.data,
          bytes_of(to.ld, block.scalar),
          from.data,
          bytes_of(from.ld, block.scalar),
          bytes_of(chunk.rows.size(), block.scalar),
          static_cast<std::size_t>(chunk.cols.size())};
}

}  // namespace

EventPtr Runtime::start_dma(const Job& job, const Chunk& chunk, Storage host) {
  const device::Copy copy = dma(job.request.block, chunk, host, job.is_upload);
  device::Stream& stream = job.is_upload ? *upload_stream_ : *download_stream_;
  job.is_upload ? stream.upload(copy) : stream.download(copy);
  return mark_end(stream);
}

// Half of a triangle's columns are a rectangle and a band along the diagonal, which may overlap.
// Seen with a pitch one element longer, the band is a rectangle too. The other half is a triangle
// again.
EventPtr Runtime::copy_twin(const Job& job) {
  const Block& block = job.request.block;
  device::Stream& stream = job.is_upload ? *upload_stream_ : *download_stream_;
  const auto copy = [&](Range rows, Range cols, Index shear) {
    if (rows.empty() || cols.empty()) {
      return;
    }
    const Storage twin = block.host.on_device().at(rows.begin, cols.begin, block.scalar);
    device::Copy runs = dma(block, {rows, cols}, twin, job.is_upload);
    runs.to_pitch += bytes_of(shear, block.scalar);
    runs.from_pitch += bytes_of(shear, block.scalar);
    stream.duplicate(runs);
  };
  if (block.part == Part::full) {
    copy({0, block.rows}, {0, block.cols}, 0);
  }
  for (Range rest{0, block.part == Part::full ? 0 : block.cols}; !rest.empty();) {
    const Index half = divide_up(rest.size(), 2);
    if (block.part == Part::lower) {
      const Range cols{rest.begin, rest.begin + half};
      copy(cols, cols, 1);
      copy({cols.end, rest.end}, cols, 0);
      rest.begin = cols.end;
    } else {
      const Range cols{rest.end - half, rest.end};
      copy({cols.begin + 1 - half, cols.begin + 1}, cols, 1);
      copy({rest.begin, cols.begin}, cols, 0);
      rest.end = cols.begin;
    }
  }
  return mark_end(stream);
}

EventPtr Runtime::mark_end(device::Stream& stream) {
  try {
    return events_.record(stream);
  } catch (...) {
    // There is no other way left to know when the copy has let go of its memory.
    failure_of([&] { stream.synchronize(); });
    throw;
  }
}

bool Runtime::has_dma_work() const {
  return !packed_.empty() || !downloads_.empty() || !landing_.empty() ||
         (!uploads_.empty() && !leaving_.empty());
}

bool Runtime::drive(Lock& lock) {
  if (is_driving_ || !has_dma_work()) {
    return false;
  }
  is_driving_ = true;
  bool moved = false;
  for (const auto step : {&Runtime::send, &Runtime::reclaim, &Runtime::fetch, &Runtime::confirm}) {
    while ((this->*step)(lock)) {
      moved = true;
      recruit();
    }
  }
  is_driving_ = false;
  return moved;
}

bool Runtime::start(Lock& lock, Piece& piece) {
  Job& job = *piece.job;
  if (!job.error) {
    const Chunk& chunk = job.chunks[piece.chunk];
    fail(job, failure_without(lock, [&] {
           piece.copied = start_dma(job, chunk, {piece.slot, chunk.rows.size()});
         }));
  }
  return piece.copied != nullptr;
}

bool Runtime::send(Lock& lock) {
  if (packed_.empty()) {
    return false;
  }
  Piece piece = take_front(packed_);
  const JobPtr job = piece.job;
  if (start(lock, piece)) {
    job->event = piece.copied;
    leaving_.push_back(std::move(piece));
  } else {
    upload_slots_.push_back(piece.slot);
  }
  finish_chunk(*job);
  return true;
}

// Only while an upload wants slots, which then takes the blame for a failure.
bool Runtime::reclaim(Lock& lock) {
  if (uploads_.empty() || leaving_.empty()) {
    return false;
  }
  const JobPtr wanting = uploads_.front();
  std::size_t ended = 0;
  const std::exception_ptr error = failure_without(lock, [&] {
    if (leaving_.front().copied->done()) {
      ended = leaving_.size() > 1 && leaving_.back().copied->done() ? leaving_.size() : 1;
    }
  });
  for (std::size_t i = 0; i < ended; ++i) {
    upload_slots_.push_back(take_front(leaving_).slot);
  }
  fail(*wanting, error);
  settle_if_finished(*wanting);
  return ended > 0 || error;
}

bool Runtime::fetch(Lock& lock) {
  if (downloads_.empty() || download_slots_.empty()) {
    return false;
  }
  Piece piece = claim(downloads_);
  piece.slot = take_back(download_slots_);
  if (start(lock, piece)) {
    landing_.push_back(std::move(piece));
  } else {
    download_slots_.push_back(piece.slot);
    finish_chunk(*piece.job);
  }
  return true;
}

// Chunks land in order, and after a failure no more are confirmed. So the chunks that get written
// are always the first so many.
bool Runtime::confirm(Lock& lock) {
  if (landing_.empty()) {
    return false;
  }
  bool has_landed = false;
  const std::exception_ptr error =
      failure_without(lock, [&] { has_landed = landing_.front().copied->done(); });
  if (!has_landed && !error) {
    return false;
  }
  Piece piece = take_front(landing_);
  Job& job = *piece.job;
  fail(job, error);
  if (job.error) {
    download_slots_.push_back(piece.slot);
    finish_chunk(job);
  } else {
    ++job.confirmed;
    landed_.push_back(std::move(piece));
  }
  return true;
}

}  // namespace breakeven::transfer
