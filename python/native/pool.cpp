#include "python/native/pool.hpp"

#include <nanobind/nanobind.h>

#define NPY_NO_DEPRECATED_API NPY_API_VERSION
#define NPY_TARGET_VERSION NPY_2_0_API_VERSION
#include <numpy/ndarrayobject.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>
#include <span>

namespace breakeven::python {
namespace {

/// Larger blocks always come from the system, so programs may have come to expect zeros in them.
constexpr std::size_t most_block_bytes = std::size_t{32} << 20;
constexpr std::size_t least_block_bytes = std::size_t{1} << 20;
constexpr std::size_t most_kept_bytes = std::size_t{128} << 20;

constexpr const char* capsule_name = "mem_handler";

/// NumPy's own, from which every block comes.
constinit PyDataMemAllocator numpys{};

/// It keeps blocks only of the sizes that keep being asked for, and no more of them than it has
/// been asked for. Any others would displace the blocks that are in the cache. It never waits for
/// its lock, which a fork may have left held.
class Pool {
 public:
  /// Null if it has none.
  void* take(std::size_t bytes) {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock) {
      return nullptr;
    }
    auto found = std::ranges::find(shelves_, bytes, &Shelf::bytes);
    if (found == shelves_.end()) {
      clear(*--found);
      found->bytes = bytes;
    }
    std::rotate(shelves_.begin(), found, found + 1);
    Shelf& shelf = shelves_.front();
    shelf.lent += ++shelf.requests > least_requests ? 1 : 0;
    return shelf.count > 0 ? shelf.blocks[--shelf.count] : nullptr;
  }

  /// Returns whether it has kept it.
  bool keep(void* block, std::size_t bytes) {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock) {
      return false;
    }
    const auto shelf = std::ranges::find(shelves_, bytes, &Shelf::bytes);
    if (shelf == shelves_.end() || shelf->lent == 0) {
      return false;
    }
    --shelf->lent;
    for (auto stale = shelves_.end() - 1; stale > shelf && !has_room(bytes); --stale) {
      clear(*stale);
    }
    if (shelf->count == shelf->blocks.size() || !has_room(bytes)) {
      return false;
    }
    shelf->blocks[shelf->count++] = block;
    return true;
  }

  void clear() {
    if (const std::unique_lock lock(mutex_, std::try_to_lock); lock) {
      std::ranges::for_each(shelves_, [](Shelf& shelf) { clear(shelf); });
    }
  }

 private:
  static constexpr std::size_t least_requests = 8;

  struct Shelf {
    std::size_t bytes = 0;
    std::size_t requests = 0;
    std::size_t lent = 0;
    std::size_t count = 0;
    std::array<void*, 8> blocks{};
  };

  static void clear(Shelf& shelf) {
    for (void* block : std::span(shelf.blocks).first(shelf.count)) {
      numpys.free(numpys.ctx, block, shelf.bytes);
    }
    shelf = {};
  }

  [[nodiscard]] bool has_room(std::size_t bytes) const {
    for (const Shelf& shelf : shelves_) {
      bytes += shelf.count * shelf.bytes;
    }
    return bytes <= most_kept_bytes;
  }

  std::mutex mutex_;
  /// The size that was last asked for comes first.
  std::array<Shelf, 8> shelves_{};
};

constinit Pool pool;

constinit std::atomic<bool> is_open{false};

bool is_pooled(std::size_t bytes) {
  return least_block_bytes <= bytes && bytes < most_block_bytes && is_open;
}

void* allocate(void* context, std::size_t bytes) {
  void* kept = is_pooled(bytes) ? pool.take(bytes) : nullptr;
  return kept != nullptr ? kept : numpys.malloc(context, bytes);
}

void release(void* context, void* data, std::size_t bytes) {
  if (!is_pooled(bytes) || !pool.keep(data, bytes)) {
    numpys.free(context, data, bytes);
  }
}

/// Arrays refer to it for as long as they live, so it is never freed.
PyObject* pooling_handler() {
  static constinit PyDataMem_Handler handler{"breakeven", 1, {}};
  static PyObject* const capsule = [] {
    numpys = static_cast<PyDataMem_Handler*>(
                 PyCapsule_GetPointer(PyDataMem_DefaultHandler, capsule_name))
                 ->allocator;
    handler.allocator = {numpys.ctx, allocate, numpys.calloc, numpys.realloc, release};
    return PyCapsule_New(&handler, capsule_name, nullptr);
  }();
  return capsule;
}

}  // namespace

void prepare_pool() {
  if (_import_array() < 0) {
    throw nanobind::python_error();
  }
}

void open_pool() {
  if (nanobind::steal(PyDataMem_GetHandler()).is(PyDataMem_DefaultHandler)) {
    Py_XDECREF(PyDataMem_SetHandler(pooling_handler()));
  }
  is_open = true;
}

void close_pool() {
  if (is_open.exchange(false) && nanobind::steal(PyDataMem_GetHandler()).is(pooling_handler())) {
    Py_XDECREF(PyDataMem_SetHandler(PyDataMem_DefaultHandler));
  }
  pool.clear();
}

}  // namespace breakeven::python
