#include "dropin/libraries.hpp"

#include "dropin/objects.hpp"
#include "dropin/rebinding.hpp"
#include "system/fork_fence.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

namespace breakeven::dropin {
namespace {

std::atomic<Library*> libraries{nullptr};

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

/// For a program that has loaded no BLAS, and has found one of our names by looking for it.
void* from_system_library(const char* name) {
  for (std::string_view files = BREAKEVEN_BLAS_LIBRARIES ":liblapack.so.3:libblas.so.3:";
       !files.empty(); files.remove_prefix(files.find(':') + 1)) {
    const std::string file(files.substr(0, files.find(':')));
    if (void* function = foreign_symbol(dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL), name)) {
      return function;
    }
  }
  return nullptr;
}

/// Whether a name is one that libraries of either width have.
bool is_plain(std::size_t naming) {
  return host::namings.at(naming).prefix.empty() && host::namings.at(naming).suffix.empty();
}

/// For a caller that has no library of its own. It may be a trampoline, or rely on a library that
/// was loaded beside it.
void* from_any_library(const Symbol& symbol, const std::vector<LoadedObject>& objects) {
  void* first = nullptr;
  const Library* library = nullptr;
  for (const LoadedObject& object : objects) {
    void* function = object.find(symbol.name);
    const LoadedObject* owner = function == first ? nullptr : object_at(objects, function);
    if (owner == nullptr) {
      continue;
    }
    const Library* other = library_of(*owner, symbol.naming);
    if (first == nullptr) {
      first = function;
      library = other;
    } else if (library->understood && other->understood && library->wide != other->wide) {
      fail_lookup(symbol, " for its caller, and those that are loaded have integers of two widths");
    }
  }
  return first;
}

/// The system's library takes 32-bit integers, but the one that a linker has dropped, for adding
/// nothing to the drop-in, may have been another kind. CBLAS passes values, which suit both.
void require_known_width(const Symbol& symbol) {
  const std::string_view soname = own_image().soname();
  if (is_plain(symbol.naming) && !std::string_view(symbol.name).starts_with("cblas_") &&
      system::find_image([&](const Image& x) { return x.needs(soname); })) {
    fail_lookup(symbol,
                ", so the width of its integers is not known; link the program's BLAS and LAPACK "
                "with -Wl,--no-as-needed -lbreakeven_blas before them");
  }
}

/// What a library's import of `name` would be bound to without the drop-in. `global` is the next
/// definition in the global scope, if there is one.
void* as_bound(const char* name, const std::vector<LoadedObject>& objects,
               const LoadedObject* caller, void* global) {
  if (caller == nullptr) {
    return global;
  }
  if (void* before = binding_before(caller->path, name)) {
    return before;
  }
  // A caller's symbols were bound when it was loaded, so a later library cannot have taken them.
  const LoadedObject* owner = object_at(objects, global);
  const bool prefers_own = owner == nullptr || (!owner->came_with_program && caller < owner);
  void* own = prefers_own ? caller->find(name) : nullptr;
  return own != nullptr ? own : global;
}

/// The name of a symbol's routine under another naming.
std::string renamed(const Symbol& symbol, const host::Naming& naming) {
  const host::Naming& own = host::namings.at(symbol.naming);
  std::string_view name = symbol.name;
  name.remove_prefix(own.prefix.size());
  name.remove_suffix(own.suffix.size());
  return naming.c(name);
}

/// For a name that no library defines. A program reaches one when it tests for a weak symbol, or
/// looks it up, and finds the drop-in's.
void find_stand_in(const Symbol& symbol, Binding& binding) {
  static constinit Library unread;
  const bool is_wide = !host::namings.at(symbol.naming).suffix.empty();
  for (std::size_t naming = 0; naming < host::namings.size(); ++naming) {
    const std::string name = renamed(symbol, host::namings[naming]);
    void* function = from_any_library({name.c_str(), naming}, loaded_objects());
    function = function != nullptr ? function : from_system_library(name.c_str());
    const std::vector<LoadedObject> objects = loaded_objects();
    const LoadedObject* owner = object_at(objects, function);
    Library* library = owner != nullptr ? library_of(*owner, naming) : nullptr;
    if (library != nullptr && library->understood && (is_wide || !library->wide)) {
      binding.function = function;
      binding.narrows = is_wide && !library->wide;
      binding.library = binding.narrows ? &unread : library;
      if (!binding.narrows) {
        return;
      }
    }
  }
}

/// Finds all but its epoch. Returns whether the callers' addresses may pass to other code.
bool resolve(const Symbol& symbol, const void* caller, Binding& binding) {
  void* const definition = symbol.definition;
  binding.function = definition != nullptr ? definition : dlsym(RTLD_NEXT, symbol.name);
  std::vector<LoadedObject> objects = loaded_objects();
  const LoadedObject* global = object_at(objects, binding.function);
  bool is_transient = false;
  if (definition == nullptr && (global == nullptr || !global->came_with_program)) {
    const LoadedObject* object = object_at(objects, caller);
    binding.function = as_bound(symbol.name, objects, object, binding.function);
    if (binding.function == nullptr) {
      binding.function = from_any_library(symbol, objects);
    }
    if (binding.function == nullptr) {
      require_known_width(symbol);
      binding.function = from_system_library(symbol.name);
    }
    // Generated code belongs to no object, so its page stands in for one. If unloading would go
    // unnoticed, an object is pinned.
    const auto page = reinterpret_cast<std::uintptr_t>(caller) & ~std::uintptr_t{0xfff};
    is_transient = sees_unloading();
    binding.callers = object != nullptr && (is_transient || object->pin() != nullptr)
                          ? object->code
                          : AddressRange{page, page + 0x1000};
    objects = loaded_objects();
  }
  if (const LoadedObject* owner = object_at(objects, binding.function)) {
    binding.library = library_of(*owner, symbol.naming);
  } else {
    find_stand_in(symbol, binding);
  }
  return is_transient;
}

const Binding* find_same(const Symbol& symbol, const Binding& wanted) {
  const Binding* binding = symbol.bindings;
  while (binding != nullptr &&
         (binding->callers != wanted.callers || binding->function != wanted.function)) {
    binding = binding->next;
  }
  return binding;
}

}  // namespace

void fail_lookup(const Symbol& symbol, const char* detail) {
  static_cast<void>(std::fprintf(
      stderr, "breakeven: symbol lookup error: no library defines %s%s\n", symbol.name, detail));
  _exit(127);
}

const Binding& bind(Symbol& symbol, const void* caller) {
  const int saved_errno = errno;
  const system::ForkFence fence;
  sees_unloading();  // Finding that out starts a new epoch.
  const std::optional<std::uint64_t> epoch = settled_epoch();
  auto* fresh = new Binding;
  if (resolve(symbol, caller, *fresh)) {
    fresh->epoch = epoch.value_or(0);
  }
  if (fresh->library == nullptr) {
    fail_lookup(symbol, "");
  }
  const Binding* known = find_same(symbol, *fresh);
  if (known != nullptr) {
    known->epoch = fresh->epoch.load();
    delete fresh;
  } else {
    push(symbol.bindings, fresh);
  }
  dlerror();  // The program must not find our failed look-ups there.
  errno = saved_errno;
  return known != nullptr ? *known : *fresh;
}

Library* library_behind(const char* module, const char* routine) {
  const system::ForkFence fence;
  const std::vector<LoadedObject> objects = loaded_objects();
  const auto found = std::ranges::find(objects, module, &LoadedObject::path);
  const LoadedObject unlisted{module, {}};
  const LoadedObject* caller = found != objects.end() ? &*found : &unlisted;
  Library* library = nullptr;
  for (std::size_t naming = 0; naming < host::namings.size() && library == nullptr; ++naming) {
    const std::string name = host::namings[naming].fortran(routine);
    if (LoadedObject{module, {}}.find(name.c_str()) == nullptr) {
      continue;
    }
    // A library that was preloaded before the drop-in comes before the next one.
    void* global = foreign_symbol(LoadedObject{}.pin(), name.c_str());
    global = global != nullptr ? global : dlsym(RTLD_NEXT, name.c_str());
    const void* function = as_bound(name.c_str(), objects, caller, global);
    if (const LoadedObject* owner = object_at(objects, function)) {
      library = library_of(*owner, naming);
    }
  }
  dlerror();  // The program must not find our failed look-ups there.
  return library != nullptr && library->understood ? library : nullptr;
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

/// The next global definition after the drop-in's, for the core's own calls.
extern "C" BREAKEVEN_API void* breakeven_blas_next(const char* name) {
  // Volatile, or this becomes a tail call, and RTLD_NEXT counts from the caller instead.
  void* volatile next = dlsym(RTLD_NEXT, name);
  return next;
}
