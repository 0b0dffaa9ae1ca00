#include "python/native/rebind.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace breakeven::python {
namespace {

using Address = ElfW(Addr);

template <class T>
T* at(Address address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

/// The tables of a loaded library.
class Object {
 public:
  explicit Object(const dl_phdr_info& info)
      : base_(info.dlpi_addr), segments_(info.dlpi_phdr, info.dlpi_phnum) {}

  /// Calls `visit(name, slot)` for each word that the loader fills with a symbol's address.
  template <class Visit>
  void each_import(const Visit& visit) const {
    const auto* symbols = table<ElfW(Sym)>(DT_SYMTAB);
    const char* names = table<char>(DT_STRTAB);
    for (const auto& [start, bytes] : {std::pair{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}}) {
      for (const ElfW(Rela) & entry :
           std::span(table<ElfW(Rela)>(start), value(bytes) / sizeof(ElfW(Rela)))) {
        const ElfW(Sym)& symbol = symbols[ELF64_R_SYM(entry.r_info)];
        const auto type = ELF64_ST_TYPE(symbol.st_info);
        if (symbol.st_name != 0 && entry.r_addend == 0 &&
            (type == STT_FUNC || type == STT_NOTYPE)) {
          visit(names + symbol.st_name, base_ + entry.r_offset);
        }
      }
    }
  }

  /// Other threads may be calling through the slot.
  void store(Address slot, void* function) const {
    const auto page_size = static_cast<Address>(getpagesize());
    const Address page = slot & -page_size;
    // The loader protects only the pages that end within the segment.
    const auto* sealed = segment(PT_GNU_RELRO, slot);
    const bool is_sealed =
        sealed != nullptr && page + page_size <= base_ + sealed->p_vaddr + sealed->p_memsz;
    const auto* loaded = segment(PT_LOAD, slot);
    if (loaded == nullptr || (loaded->p_flags & PF_W) == 0 ||
        (is_sealed && mprotect(at<void>(page), page_size, PROT_READ | PROT_WRITE) != 0)) {
      return;
    }
    std::atomic_ref(*at<void*>(slot)) = function;
    if (is_sealed) {
      mprotect(at<void>(page), page_size, PROT_READ);
    }
  }

  [[nodiscard]] bool holds(const void* address) const {
    return segment(PT_LOAD, reinterpret_cast<Address>(address)) != nullptr;
  }

 private:
  [[nodiscard]] const ElfW(Phdr) * segment(ElfW(Word) type, Address address) const {
    const auto found = std::ranges::find_if(segments_, [&](const ElfW(Phdr) & header) {
      return header.p_type == type && address - base_ - header.p_vaddr < header.p_memsz;
    });
    return found == segments_.end() ? nullptr : &*found;
  }

  [[nodiscard]] Address value(ElfW(Sxword) tag) const {
    const auto dynamic = std::ranges::find(segments_, ElfW(Word){PT_DYNAMIC}, &ElfW(Phdr)::p_type);
    for (const auto* entry = dynamic == segments_.end() ? nullptr
                                                        : at<ElfW(Dyn)>(base_ + dynamic->p_vaddr);
         entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
      if (entry->d_tag == tag) {
        return entry->d_un.d_val;
      }
    }
    return 0;
  }

  /// The loader adds the base only where the dynamic section is writable.
  template <class T>
  [[nodiscard]] const T* table(ElfW(Sxword) tag) const {
    const Address address = value(tag);
    return at<T>(address < base_ ? base_ + address : address);
  }

  Address base_;
  std::span<const ElfW(Phdr)> segments_;
};

/// Only these can be names of a BLAS, which spares nearly every look-up.
bool may_be_routine(std::string_view name) {
  return name.starts_with("cblas_") || name.starts_with("scipy_") ||
         (name.ends_with('_') && name.find_first_of("sdcz") == 0);
}

}  // namespace

void rebind_to(void* dropin) {
  std::vector<std::pair<std::string, Object>> objects;
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t /*size*/, void* list) {
        static_cast<decltype(objects)*>(list)->emplace_back(info->dlpi_name, Object(*info));
        return 0;
      },
      &objects);
  const void* landmark = dlsym(dropin, "breakeven_last_error");
  const Object own = std::ranges::find_if(objects, [&](const auto& named) {
                       return named.second.holds(landmark);
                     })->second;
  for (const auto& [file, object] : objects) {
    // The handle keeps it loaded meanwhile.
    void* handle = file.empty() ? nullptr : dlopen(file.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (handle == nullptr) {
      continue;
    }
    object.each_import([&, &importer = object](const char* name, Address slot) {
      void* ours = may_be_routine(name) ? dlsym(dropin, name) : nullptr;
      // A null slot is a weak symbol that is missing.
      if (void* now = ours == nullptr ? nullptr : *at<void*>(slot);
          now != nullptr && now != ours && own.holds(ours)) {
        importer.store(slot, ours);
      }
    });
    dlclose(handle);
  }
  dlerror();  // The program must not find our failed look-ups there.
}

}  // namespace breakeven::python
