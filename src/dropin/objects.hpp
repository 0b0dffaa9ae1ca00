#pragma once

#include "dropin/libraries.hpp"
#include "system/image.hpp"

#include <optional>
#include <string>
#include <vector>

namespace breakeven::dropin {

using system::Image;

/// A program or shared library in this process.
struct LoadedObject {
  std::string path;  ///< Empty for the program.
  AddressRange code;
  /// False if it was opened after the drop-in had been loaded.
  bool came_with_program = true;

  /// A handle that keeps it loaded for good, without changing its scope. May be null.
  [[nodiscard]] void* pin() const;

  /// The definition of `name` in it or its dependencies; null if there is none but the drop-in's.
  [[nodiscard]] void* find(const char* name) const;

  /// Whether it has that definition itself.
  [[nodiscard]] bool defines(const char* name) const { return code.contains(find(name)); }
};

/// In load order.
std::vector<LoadedObject> loaded_objects();

/// The tables of the object that holds an address, of the drop-in, and of every object.
std::optional<Image> image_at(const void* address);
Image own_image();
std::vector<Image> loaded_images();

/// The objects that themselves define one of these routines, under each naming. They are pinned.
std::vector<LibraryId> loaded_libraries(std::initializer_list<const char*> routines);

/// A FindLibraries, for those that have dgemm.
std::span<LibraryId> find_blas_libraries(std::span<LibraryId> room);

/// Null if no object holds the address.
const LoadedObject* object_at(const std::vector<LoadedObject>& objects, const void* address);

/// As dlsym(), but never the drop-in's own definition.
void* foreign_symbol(void* handle, const char* name);

}  // namespace breakeven::dropin
