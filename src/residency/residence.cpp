#include "residency/residence.hpp"

#include "basics/formatted.hpp"
#include "fleet/exit_gate.hpp"
#include "system/guards.hpp"
#include "system/machine.hpp"

#include <algorithm>
#include <cmath>

namespace breakeven::detail {
namespace {

/// The matrices that have, or had, a twin from a pool.
struct Tenants {
  std::mutex mutex;
  std::vector<std::weak_ptr<Residence>> list;
};

Tenants& tenants() { return system::process_wide<Tenants>(); }

}  // namespace

Residence::Hold::Hold(Residence& residence, bool writes) : residence_(residence) {
  Locks& locks = residence.locks();
  std::unique_lock lock(locks.gate);
  locks.released.wait(lock, [&] { return writes ? locks.holders == 0 : locks.holders >= 0; });
  locks.holders += writes ? -1 : 1;
  residence.is_being_written_ = writes;
  residence.last_held_ = std::chrono::steady_clock::now();
}

Residence::Hold::~Hold() { residence_.release(); }

bool Residence::try_to_hold() {
  const std::lock_guard lock(locks().gate);
  if (locks().holders != 0) {
    return false;
  }
  locks().holders = -1;
  return true;
}

void Residence::release() {
  const std::lock_guard lock(locks().gate);
  is_being_written_ = false;
  locks().holders = std::max(locks().holders - 1, 0);
  locks().released.notify_all();
}

std::unique_ptr<Residence::Locks> Residence::make_locks() {
  if (is_being_written_.exchange(false)) {
    on_device_ = on_host_ = is_blank_ = false;
    loss_ = "a call was writing it when this process was forked";
  }
  return std::make_unique<Locks>();
}

Residence::Residence(Storage host, Index rows, Index cols, ScalarType scalar, bool write_through)
    : rows_(rows),
      cols_(cols),
      scalar_(scalar),
      write_through_(write_through),
      owned_(host.data == nullptr ? host::Matrix(rows, cols, scalar) : host::Matrix()),
      host_(host.data == nullptr ? owned_.storage() : host),
      is_blank_(host.data == nullptr),
      is_host_raw_(is_blank_),
      on_host_(!is_blank_) {}

// With the twin's own pitch, so that whatever is contiguous on one side is on the other. Its pages
// are touched only if the host takes a call.
Residence::Residence(Storage twin, Index rows, Index cols, ScalarType scalar, DevicePtr device,
                     const Limits& limits)
    : rows_(rows),
      cols_(cols),
      scalar_(scalar),
      is_foreign_(true),
      owned_(twin.ld * (cols - 1) + rows, 1, scalar),
      host_{owned_.storage().data, twin.ld},
      device_(std::move(device)),
      twin_(twin),
      limits_(limits),
      generation_(system::fork_generation()),
      on_device_(true) {}

// The Keeper has weighed the upload already, so no one call is charged for it.
Residence::Residence(system::Span memory, std::shared_ptr<system::Watch> watch)
    : rows_(static_cast<Index>(memory.bytes()) / element_bytes(ScalarType::s)),
      cols_(1),
      scalar_(ScalarType::s),
      is_kept_(true),
      host_{memory.data(), rows_},
      on_host_(true),
      reuse_(INFINITY),
      keepers_watch_(std::move(watch)) {}

Residence::~Residence() { drop_twin_locked(); }

double Residence::bytes() const {
  return Access{rows_, cols_}.elements() * static_cast<double>(element_bytes(scalar_));
}

Residence::Status Residence::status() const {
  const std::lock_guard lock(locks().state);
  const bool has_twin = on_device_ && generation_ == system::fork_generation();
  return {on_host_ || is_blank_, has_twin ? device_ : nullptr, reuse_};
}

system::Span Residence::host_span() const {
  return system::Span::of(host_.data, transfer::bytes_of(host_.ld * (cols_ - 1) + rows_, scalar_));
}

void Residence::watch_host() try {
  watch_ = nullptr;
  // The program is free to write between a block's columns, and that would look like a change.
  if (!is_kept_ && owned_.storage().data == nullptr && bytes() > 0 &&
      (host_.ld == rows_ || cols_ == 1)) {
    const system::QuietFloatingPoint quiet;
    watch_ = std::make_unique<system::Watch>(host_span(), Seconds(INFINITY));
  }
} catch (const std::exception&) {
  // It is then up to the program to call invalidate().
}

void Residence::check_host() {
  const std::lock_guard lock(locks().state);
  if (watch_ && on_host_ && on_device_ && !watch_->is_unchanged(host_span())) {
    watch_ = nullptr;
    on_device_ = false;
    reuse_.note_write();
  }
}

void Residence::transfer(const transfer::Block& block, bool is_upload) const {
  const fleet::ExitPass pass;
  if (!pass || generation_ != system::fork_generation()) {
    pass.wait_out_exit();
    throw DeviceError("the device cannot be used during exit, or after a fork");
  }
  const system::QuietFloatingPoint quiet;
  transfer::Runtime& runtime = device_->runtime();
  const auto size = static_cast<double>(transfer::bytes_of(block.rows * block.cols, scalar_));
  const transfer::Request request{block, staging_for(size, limits_)};
  try {
    runtime.wait(*(is_upload ? runtime.upload(request) : runtime.download(request)));
  } catch (const DeviceError& error) {
    // Nothing may still be copying when the memory is given back.
    try {
      runtime.drain();
      device_->note_failure(error.what());
    } catch (const DeviceError&) {
      device_->retire(error.what());
    }
    throw;
  }
}

void Residence::transfer_twice(bool is_upload) const {
  try {
    transfer(whole(), is_upload);
  } catch (const DeviceError&) {
    transfer(whole(), is_upload);
  }
}

void Residence::clear_host() {
  host::for_each_part(cols_, bytes(), system::usable_cores(), [&](Range cols) {
    std::fill_n(host_.data + transfer::bytes_of(cols.begin * rows_, scalar_),
                transfer::bytes_of(cols.size() * rows_, scalar_), std::byte{0});
  });
}

void Residence::fetch_locked() {
  if (is_blank_) {
    clear_host();
    is_blank_ = false;
  } else if (!on_host_) {
    try {
      if (!on_device_) {
        throw DeviceError(loss_);
      }
      transfer_twice(false);
    } catch (const DeviceError& error) {
      ++failed_fetches_;
      throw DataLost(formatted("the only copy of a {}x{} matrix was on the device, and is lost: {}",
                               rows_, cols_, error.what()));
    }
  }
  on_host_ = true;
  is_host_raw_ = false;
}

void Residence::fetch() {
  const std::lock_guard lock(locks().state);
  const bool was_stale = !on_host_;
  fetch_locked();
  if (was_stale) {
    watch_host();
  }
}

void Residence::fetch_diagonal(Storage part, Index order) {
  const std::lock_guard lock(locks().state);
  if (is_blank_) {
    fetch_locked();
  } else if (!on_host_) {
    transfer({{part.data, part.ld + 1}, {part.twin, part.twin_ld + 1}, 1, order, scalar_}, false);
  }
}

void Residence::drop_twin_locked() {
  if (lease_ && (generation_ != system::fork_generation() || device_->retired())) {
    lease_.abandon();
  }
  lease_ = {};
  watch_ = nullptr;
  pool_ = nullptr;
  device_ = nullptr;
  on_device_ = false;
}

bool Residence::place(const DevicePtr& device, const Limits& limits, bool filled) {
  const std::lock_guard lock(locks().state);
  if (device_ != device) {
    if (locks().twin_users > 0) {
      return false;
    }
    if (on_device_) {
      fetch_locked();
    }
    drop_twin_locked();
    transfer::Pool& pool = device->runtime().pool(MemorySpace::device);
    pool.set_tenants(reclaim, sweep);
    lease_ = pool.take(static_cast<std::size_t>(bytes()), "resident matrix");
    device_ = device;
    twin_ = {lease_.data(), rows_};
    generation_ = system::fork_generation();
    pool_ = &pool;
    const std::lock_guard listing(tenants().mutex);
    std::erase_if(tenants().list, [&](const std::weak_ptr<Residence>& tenant) {
      return tenant.expired() ||
             !(tenant.owner_before(weak_from_this()) || weak_from_this().owner_before(tenant));
    });
    tenants().list.push_back(weak_from_this());
  }
  limits_ = limits;
  if (filled && !on_device_) {
    if (is_blank_) {
      device->runtime().zero(twin_.data, static_cast<std::size_t>(bytes()));
      device->runtime().drain();
    } else {
      fetch_locked();
      watch_host();
      transfer(whole(), true);
    }
    on_device_ = true;
  }
  ++locks().twin_users;
  return true;
}

void Residence::leave_twin() {
  const std::lock_guard lock(locks().state);
  --locks().twin_users;
}

Storage Residence::with_twin(Storage part) const {
  const std::lock_guard lock(locks().state);
  const Index offset = (part.data - host_.data) / element_bytes(scalar_);
  part.twin = twin_.at(offset % host_.ld, offset / host_.ld, scalar_).data;
  // A part has a pitch of its own only where both copies are laid out alike.
  part.twin_ld = part.ld == host_.ld ? twin_.ld : part.ld;
  return part;
}

void Residence::host_wrote() {
  const std::lock_guard lock(locks().state);
  on_host_ = true;
  on_device_ = is_blank_ = is_host_raw_ = false;
  watch_ = nullptr;
  reuse_.note_write();
  if (is_foreign_) {
    transfer_twice(true);
    on_device_ = true;
  }
}

void Residence::trust_host() {
  if (const std::lock_guard lock(locks().state); is_host_raw_) {
    clear_host();
  }
  host_wrote();
}

void Residence::device_wrote() {
  const std::lock_guard lock(locks().state);
  on_device_ = true;
  on_host_ = is_blank_ = false;
  watch_ = nullptr;
  reuse_.note_write();
}

void Residence::spoil_twin(const std::string& cause) {
  const std::lock_guard lock(locks().state);
  on_device_ = false;
  loss_ = cause;
}

void Residence::lose_with_input() {
  const Hold hold(*this, true);
  const std::lock_guard lock(locks().state);
  on_device_ = on_host_ = is_blank_ = false;
  loss_ = "an input of the call that was to write it was lost";
}

void Residence::note_use(bool on_device) {
  const std::lock_guard lock(locks().state);
  reuse_.note_use(on_device);
}

void Residence::note_read_by_program() {
  const std::lock_guard lock(locks().state);
  reuse_.note_read_by_program();
}

void Residence::evict() {
  const std::lock_guard lock(locks().state);
  if (on_device_ && !is_blank_) {
    fetch_locked();
  }
  drop_twin_locked();
}

void Residence::give_back() noexcept {
  const std::lock_guard lock(locks().state);
  try {
    if (owned_.storage().data == nullptr) {
      fetch_locked();
    }
  } catch (const std::exception&) {
    // A program that needs to know calls read() first.
    on_host_ = false;
  }
  drop_twin_locked();
}

bool Residence::try_to_evict() {
  if (!try_to_hold()) {
    return false;
  }
  const std::unique_ptr<Residence, decltype([](Residence* held) { held->release(); })> hold(this);
  evict();
  return true;
}

std::vector<std::shared_ptr<Residence>> Residence::tenants_of(const transfer::Pool& pool) {
  std::vector<std::tuple<bool, std::chrono::steady_clock::time_point, std::shared_ptr<Residence>>>
      ranked;
  std::unique_lock listing(tenants().mutex);
  for (const std::weak_ptr<Residence>& tenant : tenants().list) {
    if (std::shared_ptr<Residence> residence = tenant.lock()) {
      ranked.emplace_back(!residence->is_kept_, residence->last_held_, std::move(residence));
    }
  }
  listing.unlock();
  std::ranges::sort(ranked);
  std::vector<std::shared_ptr<Residence>> found;
  for (const auto& [is_resident, age, residence] : ranked) {
    if (residence->pool_ == &pool) {
      found.push_back(residence);
    }
  }
  return found;
}

bool Residence::reclaim(const transfer::Pool& pool) {
  return std::ranges::any_of(tenants_of(pool), &Residence::try_to_evict);
}

void Residence::sweep(const transfer::Pool& pool, Seconds unused_for) {
  for (const std::shared_ptr<Residence>& tenant : tenants_of(pool)) {
    const Seconds age = std::chrono::steady_clock::now() - tenant->last_held_.load();
    if (tenant->is_kept_ &&
        (age >= unused_for || (tenant->keepers_watch_ && tenant->keepers_watch_->has_ended()))) {
      tenant->try_to_evict();
    }
  }
}

}  // namespace breakeven::detail
