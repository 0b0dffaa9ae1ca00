#include "dropin/libraries.hpp"

#include "dropin/objects.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <cstdio>
#include <sstream>

namespace breakeven::dropin {
namespace {

std::atomic<Library*> libraries{nullptr};

template <class Node>
void push(std::atomic<Node*>& head, std::remove_const_t<Node>* node) {
  node->next = head.load();
  while (!head.compare_exchange_weak(node->next, node)) {
  }
}

void find_integer_width(Library& library) {
  const host::Naming& naming = host::namings.at(library.id.naming);
  void* isamax = foreign_symbol(library.id.handle, naming.fortran("isamax").c_str());
  library.understood = isamax != nullptr;
  library.is_blas = library.understood && library.code.contains(isamax);
  library.wide = library.understood && host::reads_wide_integers(isamax);
}

Library* library_of(const LoadedObject& object, std::size_t naming) {
  for (Library* library = libraries; library != nullptr; library = library->next) {
    if (library->code.begin == object.code.begin && library->id.naming == naming) {
      return library;
    }
  }
  auto* library = new Library;
  library->id = {object.pin(), naming};
  library->code = object.code;
  for (std::atomic<double>& flops : library->thresholds) {
    flops = -1;
  }
  find_integer_width(*library);
  push(libraries, library);
  return library;
}

/// For a program that was linked against the drop-in alone: linkers drop a BLAS that comes after
/// it and adds nothing.
void* from_system_library(const char* name) {
  std::istringstream files(BREAKEVEN_BLAS_LIBRARIES ":liblapack.so.3:libblas.so.3");
  for (std::string file; std::getline(files, file, ':');) {
    if (void* function = foreign_symbol(dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL), name)) {
      return function;
    }
  }
  return nullptr;
}

/// For a BLAS that was opened while the program ran, as under Python. `global` is the definition in
/// the global scope, if there is one.
void* from_opened_library(const char* name, const std::vector<LoadedObject>& objects,
                          const LoadedObject* caller, void* global) {
  // A caller's symbols were bound when it was loaded, so a later library cannot have taken them.
  const bool prefers_own =
      caller != nullptr && (global == nullptr || caller < object_at(objects, global));
  void* function = prefers_own ? caller->find(name) : nullptr;
  function = function != nullptr ? function : global;
  // The caller may be a trampoline, or rely on a library that was loaded beside it.
  for (auto object = objects.begin(); function == nullptr && object != objects.end(); ++object) {
    function = object->find(name);
  }
  return function != nullptr ? function : from_system_library(name);
}

}  // namespace

const Binding& bind(Symbol& symbol, const void* caller) {
  auto* binding = new Binding{.function = dlsym(RTLD_NEXT, symbol.name)};
  std::vector<LoadedObject> objects = loaded_objects();
  const LoadedObject* global = object_at(objects, binding->function);
  if (global == nullptr || !global->came_with_program) {
    const LoadedObject* object = object_at(objects, caller);
    binding->function = from_opened_library(symbol.name, objects, object, binding->function);
    // Generated code belongs to no object, so its page stands in for one. An object is pinned, so
    // that no other can take its addresses.
    const auto page = reinterpret_cast<std::uintptr_t>(caller) & ~std::uintptr_t{0xfff};
    binding->callers = object != nullptr && object->pin() != nullptr
                           ? object->code
                           : AddressRange{page, page + 0x1000};
    objects = loaded_objects();
  }
  const LoadedObject* owner = object_at(objects, binding->function);
  if (owner == nullptr) {
    static_cast<void>(std::fprintf(
        stderr, "breakeven: symbol lookup error: no library defines %s\n", symbol.name));
    _exit(127);
  }
  binding->library = library_of(*owner, symbol.naming);
  dlerror();  // The program must not find our failed look-ups there.
  push(symbol.bindings, binding);
  return *binding;
}

bool is_beneath_routed_call(const void* caller) {
  for (const Library* library = libraries; library != nullptr; library = library->next) {
    if (library->busy > 0 && library->code.contains(caller)) {
      return true;
    }
  }
  return false;
}

}  // namespace breakeven::dropin

/// The next global definition after the drop-in's, for libbreakeven's own calls.
extern "C" BREAKEVEN_API void* breakeven_blas_next(const char* name) {
  // Volatile, or this becomes a tail call, and RTLD_NEXT counts from the caller instead.
  void* volatile next = dlsym(RTLD_NEXT, name);
  return next;
}
