#include "dropin/objects.hpp"

#include "dropin/unloading.hpp"
#include "system/fork_fence.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <span>

namespace breakeven::dropin {
namespace {

void* base_of(void* address) {
  Dl_info info{};
  dladdr(address, &info);
  return info.dli_fbase;
}

std::size_t count_objects() noexcept {
  std::size_t count = 0;
  system::each_image([&](const Image&) { ++count; });
  return count;
}

/// Still 0 if another library's constructor makes a call before ours has run.
const std::size_t initial_objects = count_objects();

}  // namespace

void* foreign_symbol(void* handle, const char* name) {
  void* symbol = handle == nullptr ? nullptr : dlsym(handle, name);
  const bool is_own =
      symbol != nullptr && base_of(symbol) == base_of(reinterpret_cast<void*>(&base_of));
  return is_own ? nullptr : symbol;
}

void* LoadedObject::pin() const {
  return dlopen(path.empty() ? nullptr : path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
}

void* LoadedObject::find(const char* name) const {
  void* handle = pin();
  void* symbol = foreign_symbol(handle, name);
  if (handle != nullptr) {
    release_handle(handle);
  }
  return symbol;
}

std::vector<LoadedObject> loaded_objects() {
  std::vector<LoadedObject> objects;
  system::each_image([&](const Image& image) {
    const auto [begin, end] = image.extent();
    objects.push_back({image.path(), {begin, end}});
  });
  for (std::size_t i = initial_objects; i > 0 && i < objects.size(); ++i) {
    objects[i].came_with_program = false;
  }
  return objects;
}

std::optional<Image> image_at(const void* address) {
  return system::find_image([&](const Image& image) { return image.holds(address); });
}

Image own_image() { return *image_at(reinterpret_cast<void*>(&base_of)); }

std::vector<Image> loaded_images() {
  std::vector<Image> images;
  system::each_image([&](const Image& image) { images.push_back(image); });
  return images;
}

std::vector<LibraryId> loaded_libraries(std::initializer_list<const char*> routines) {
  const system::ForkFence fence;
  std::vector<LibraryId> found;
  for (const LoadedObject& object : loaded_objects()) {
    for (std::size_t naming = 0; naming < host::namings.size(); ++naming) {
      if (std::ranges::any_of(routines, [&](const char* routine) {
            return object.defines(host::namings[naming].fortran(routine).c_str());
          })) {
        found.push_back({object.pin(), naming});
      }
    }
  }
  dlerror();  // The program must not find our failed look-ups there.
  return found;
}

std::span<LibraryId> find_blas_libraries(std::span<LibraryId> room) {
  const std::vector<LibraryId> found = loaded_libraries({"dgemm"});
  room = room.first(std::min(room.size(), found.size()));
  std::copy_n(found.begin(), room.size(), room.begin());
  return room;
}

const LoadedObject* object_at(const std::vector<LoadedObject>& objects, const void* address) {
  const auto found = std::ranges::find_if(
      objects, [&](const LoadedObject& object) { return object.code.contains(address); });
  return found == objects.end() ? nullptr : &*found;
}

}  // namespace breakeven::dropin
