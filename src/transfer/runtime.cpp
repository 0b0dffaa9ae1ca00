#include "transfer/runtime.hpp"

#include "transfer/host_memory.hpp"

#include <sched.h>

#include <algorithm>
#include <future>

namespace breakeven::transfer {
namespace {

constexpr std::size_t smallest_slot = std::size_t{64} << 10;

bool needs_staging(const Request& request) {
  const Block& block = request.block;
  return !block.host.pinned || block.host.step != 1 || block.part != Part::full ||
         request.inspect || bytes_of(block.host.ld, block.scalar) > device::largest_pitch;
}

}  // namespace

Runtime::Runtime(device::Device& device, const RuntimeLimits& limits)
    : device_(device),
      events_(device),
      pinned_pool_(device, MemorySpace::pinned, limits.pinned_bytes),
      device_pool_(device, MemorySpace::device, limits.device_bytes),
      upload_stream_(device.make_stream()),
      download_stream_(device.make_stream()),
      team_(
          mutex_, [this](Lock& lock) { return work(lock); },
          limits.cpus.empty() ? system::allowed_cpus() : limits.cpus, limits.threads) {
  if (limits.cpus.empty()) {
    make_slots(limits);
    return;
  }
  // Pinned pages come from the node of the thread that asks for them.
  std::async(std::launch::async, [&] {
    system::bind_thread(limits.cpus);
    make_slots(limits);
  }).get();
}

Runtime::~Runtime() {
  if (failure_of([&] { drain(); })) {
    slot_memory_.abandon();
  }
}

Runtime::Slots Runtime::slots_within(std::size_t room, int threads) {
  // One for each thread to copy through, and enough besides to keep the link busy.
  constexpr std::size_t queued = 8;
  constexpr std::size_t fewest = 2;
  const auto each_way = std::clamp<std::size_t>(room / 2 / slot_bytes, fewest, threads + queued);
  return {each_way, std::clamp(room / 2 / each_way / smallest_slot * smallest_slot, smallest_slot,
                               slot_bytes)};
}

void Runtime::make_slots(const RuntimeLimits& limits) {
  // Half of the budget is left for the program's own buffers.
  std::size_t room = limits.pinned_bytes / 2;
  while (!slot_memory_) {
    const Slots slots = slots_within(room, limits.threads);
    slot_size_ = slots.bytes;
    room = slots.total_bytes();
    try {
      slot_memory_ = pinned_pool_.take(room, "staging slots");
    } catch (const OutOfMemory&) {
      if (slot_size_ == smallest_slot) {
        throw;
      }
      room /= 2;
    }
  }
  for (std::size_t offset = 0; offset < room; offset += 2 * slot_size_) {
    upload_slots_.push_back(slot_memory_.data() + offset);
    download_slots_.push_back(slot_memory_.data() + offset + slot_size_);
  }
  copies_.resize(2 * upload_slots_.size());
  for (auto* pieces : {&packed_, &leaving_, &landing_, &landed_}) {
    pieces->reserve(upload_slots_.size());
  }
}

JobPtr Runtime::upload(const Request& request) { return submit(request, true); }

JobPtr Runtime::download(const Request& request) { return submit(request, false); }

JobPtr Runtime::prepare_pages(const Request& request) {
  auto job = std::make_shared<Job>();
  job->request = request;
  job->chunks = cut(request.block, slot_size_, slot_size_);
  const Lock lock(mutex_);
  fresh_blocks_.push_back(job);
  recruit();
  return job;
}

JobPtr Runtime::submit(const Request& request, bool is_upload) {
  auto job = std::make_shared<Job>();
  job->request = request;
  job->is_upload = is_upload;
  const Block& block = request.block;
  job->error = failure_of([&] {
    device_.require_intact();  // Or the slots are no longer mapped.
    if (block.host.twin != nullptr) {
      job->event = copy_twin(*job);
    }
  });
  if (job->error || block.host.twin != nullptr) {
    job->is_settled = true;
    return job;
  }
  const bool staged = needs_staging(request) || block.rows == 0 || block.cols == 0 ||
                      !device_.reaches(block.host.data);
  if (staged) {
    job->chunks = cut(block, request.staging.chunk_bytes, slot_size_);
    if (request.backward) {
      std::ranges::reverse(job->chunks);
    }
  } else {
    job->error = failure_of([&] {
      job->event = start_dma(*job, {{0, block.rows}, {0, block.cols}}, block.host);
    });
  }

  const Lock lock(mutex_);
  TrafficStatistics& traffic = is_upload ? statistics_.uploads : statistics_.downloads;
  traffic.direct_bytes += staged ? 0 : bytes_of(block.rows * block.cols, block.scalar);
  traffic.chunks += job->chunks.size();
  for (const Chunk& chunk : job->chunks) {
    traffic.staged_bytes += bytes_of(chunk.elements(), block.scalar);
  }
  if (job->chunks.empty()) {
    job->is_settled = true;
  } else {
    (is_upload ? uploads_ : downloads_).push_back(job);
    callers_cpu_ = sched_getcpu();
    recruit();
  }
  return job;
}

Runtime::Piece Runtime::take_front(std::vector<Piece>& pieces) {
  Piece piece = std::move(pieces.front());
  pieces.erase(pieces.begin());
  return piece;
}

std::byte* Runtime::take_back(std::vector<std::byte*>& slots) {
  std::byte* slot = slots.back();
  slots.pop_back();
  return slot;
}

Runtime::Piece Runtime::claim(std::deque<JobPtr>& jobs) {
  Piece piece{jobs.front(), jobs.front()->claimed++};
  if (piece.job->claimed == piece.job->chunks.size()) {
    jobs.pop_front();
  }
  return piece;
}

int Runtime::team_size() const {
  int team = 0;
  for (const auto* jobs : {&uploads_, &downloads_, &fresh_blocks_}) {
    team = jobs->empty() ? team : std::max(team, jobs->front()->request.staging.team);
  }
  for (const auto* pieces : {&packed_, &landing_, &landed_}) {
    team = pieces->empty() ? team : std::max(team, pieces->front().job->request.staging.team);
  }
  for (const SharedCopy* copy : {packing_, unpacking_}) {
    team = copy == nullptr ? team : std::max(team, copy->piece.job->request.staging.team);
  }
  return team;
}

void Runtime::recruit() {
  const int team = team_size();
  has_work_.store(team > 0, std::memory_order_relaxed);
  const auto [first, second] = device_.driving_cpus();
  team_.recruit(team - 1, {callers_cpu_, first, second});
}

bool Runtime::work(Lock& lock) {
  // Longer than a helper takes to launch a kernel.
  constexpr std::chrono::microseconds patience(200);
  const bool drove = Clock::now() - last_help_ > patience && drive(lock);
  if (copy(lock) || drove) {
    return true;
  }
  if (is_watched_ || !has_dma_work()) {
    return false;
  }
  // One worker stays awake, to drive if the helper is called away.
  is_watched_ = true;
  lock.unlock();
  poll_for(patience / 10, [] { return false; });
  lock.lock();
  is_watched_ = false;
  return true;
}

// Uploads go first, because kernels wait for them. But once the link is what holds them up, their
// slots run out. Spare threads then turn to downloads, and both directions run at once.
bool Runtime::copy(Lock& lock) {
  return pack_chunk(lock) || fault_in_chunk(lock) || unpack_chunk(lock);
}

Runtime::SharedCopy* Runtime::share(Piece piece) {
  const Request& request = piece.job->request;
  const Chunk& chunk = piece.job->chunks[piece.chunk];
  const std::size_t bytes = bytes_of(chunk.elements(), request.block.scalar);
  const std::size_t part_bytes = request.staging.team > 1 ? request.staging.part_bytes : 0;
  const auto parts = static_cast<Index>(part_bytes > 0 ? bytes / part_bytes : 1);
  SharedCopy& copy =
      copies_[static_cast<std::size_t>(piece.slot - slot_memory_.data()) / slot_size_];
  copy = {std::move(piece), std::clamp<Index>(parts, 1, chunk.cols.size())};
  return &copy;
}

template <class CopyPart>
std::optional<Runtime::Piece> Runtime::copy_part(Lock& lock, SharedCopy*& open,
                                                 const CopyPart& copy) {
  SharedCopy& shared = *open;
  const Index part = shared.claimed++;
  open = shared.claimed < shared.parts ? open : nullptr;
  recruit();
  lock.unlock();
  Job& job = *shared.piece.job;
  const auto [rows, cols] = job.chunks[shared.piece.chunk];
  const Index first = cols.size() * part / shared.parts;
  const Index end = cols.size() * (part + 1) / shared.parts;
  const double largest =
      copy(job.request, Chunk{rows, {cols.begin + first, cols.begin + end}},
           shared.piece.slot + bytes_of(first * rows.size(), job.request.block.scalar));
  lock.lock();
  job.largest_magnitude = std::max(job.largest_magnitude, largest);
  return ++shared.finished == shared.parts ? std::optional(std::move(shared.piece)) : std::nullopt;
}

bool Runtime::pack_chunk(Lock& lock) {
  if (packing_ == nullptr) {
    if (uploads_.empty() || upload_slots_.empty()) {
      return false;
    }
    Piece piece = claim(uploads_);
    piece.slot = take_back(upload_slots_);
    packing_ = share(std::move(piece));
  }
  const auto pack_part = [&](const Request& request, const Chunk& part, std::byte* place) {
    const device::Annotation range(device_, "pack");
    if (request.inspect) {
      return pack_and_inspect(request.block, part, place);
    }
    pack(request.block, part, place);
    return 0.0;
  };
  if (std::optional<Piece> piece = copy_part(lock, packing_, pack_part)) {
    packed_.push_back(std::move(*piece));
    has_work_.store(true, std::memory_order_relaxed);
  }
  return true;
}

bool Runtime::fault_in_chunk(Lock& lock) {
  if (fresh_blocks_.empty()) {
    return false;
  }
  const Piece piece = claim(fresh_blocks_);
  recruit();
  lock.unlock();
  const Block& block = piece.job->request.block;
  const Chunk& chunk = piece.job->chunks[piece.chunk];
  fault_in(block.host.at(chunk.rows.begin, chunk.cols.begin, block.scalar).data,
           bytes_of(chunk.elements(), block.scalar));
  lock.lock();
  finish_chunk(*piece.job);
  return true;
}

bool Runtime::unpack_chunk(Lock& lock) {
  if (unpacking_ == nullptr) {
    if (landed_.empty()) {
      return false;
    }
    unpacking_ = share(take_front(landed_));
  }
  const auto unpack_part = [&](const Request& request, const Chunk& part, const std::byte* place) {
    const device::Annotation range(device_, "unpack");
    unpack(request.block, part, place, request.staging.bypass_cache);
    return 0.0;
  };
  if (const std::optional<Piece> piece = copy_part(lock, unpacking_, unpack_part)) {
    download_slots_.push_back(piece->slot);
    finish_chunk(*piece->job);
  }
  return true;
}

void Runtime::fail(Job& job, const std::exception_ptr& error) {
  if (error && !job.error) {
    job.error = error;
    for (auto* queue : {&uploads_, &downloads_, &fresh_blocks_}) {
      std::erase_if(*queue, [&](const JobPtr& queued) { return queued.get() == &job; });
    }
  }
}

void Runtime::finish_chunk(Job& job) {
  ++job.finished;
  settle_if_finished(job);
}

void Runtime::settle_if_finished(Job& job) {
  if (job.finished == (job.error ? job.claimed : job.chunks.size())) {
    job.is_settled.store(true, std::memory_order_release);
  }
}

bool Runtime::help() {
  if (!has_work_.load(std::memory_order_relaxed)) {
    return false;  // Callers poll, and must not keep the workers from the lock.
  }
  // In a team up to this size, its share of the copying is worth more than prompt driving.
  constexpr int small_team = 4;
  Lock lock(mutex_);
  const bool can_copy = team_size() <= small_team || is_driving_ || team_.is_asleep();
  last_help_ = Clock::now();
  if (drive(lock)) {
    last_help_ = Clock::now();
    return true;
  }
  if (!can_copy || !copy(lock)) {
    return false;
  }
  drive(lock);
  recruit();  // The caller may not be back to move that chunk on.
  return true;
}

void Runtime::settle(const Job& job) {
  for (Backoff backoff; !job.settled();) {
    backoff.step(help());
  }
}

void Runtime::wait(const Job& job) {
  settle(job);
  job.check();
  if (job.event) {
    job.event->wait();
  }
}

void Runtime::cancel(Job& job, const std::exception_ptr& reason) {
  const Lock lock(mutex_);
  if (!job.settled()) {
    fail(job, reason);
    settle_if_finished(job);
    recruit();  // The job behind it may have nobody waiting for it.
  }
}

void Runtime::drain() {
  const std::exception_ptr error = failure_of([&] { upload_stream_->synchronize(); });
  download_stream_->synchronize();
  if (error) {
    std::rethrow_exception(error);
  }
}

void Runtime::fence(Pool::Lease& lease) {
  lease.fence(events_.record(*upload_stream_));
  lease.fence(events_.record(*download_stream_));
}

TransferStatistics Runtime::statistics() const {
  TransferStatistics statistics;
  {
    const Lock lock(mutex_);
    statistics = statistics_;
  }
  statistics.pinned = pinned_pool_.statistics();
  statistics.device = device_pool_.statistics();
  return statistics;
}

}  // namespace breakeven::transfer
