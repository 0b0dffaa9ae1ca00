#pragma once

#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace breakeven::system {

/// The tables of a loaded library or program. Valid while that stays loaded.
class Image {
 public:
  using Address = ElfW(Addr);

  /// A word that the loader fills with a symbol's address.
  struct Import {
    const char* name;
    void** slot;
    /// The library's own definition of that name, if it has one.
    void* own;
  };

  explicit Image(const dl_phdr_info& info)
      : path_(info.dlpi_name), base_(info.dlpi_addr), segments_(info.dlpi_phdr, info.dlpi_phnum) {}

  /// Empty for the program.
  [[nodiscard]] const char* path() const { return path_; }

  /// The name that it was linked under, whichever link it was opened by. May be empty.
  [[nodiscard]] std::string_view soname() const {
    const Address offset = value(DT_SONAME);
    return offset == 0 ? "" : table<char>(DT_STRTAB) + offset;
  }

  /// Whether it was linked to the library of that name itself.
  [[nodiscard]] bool needs(std::string_view soname) const {
    return find_entry([&](const ElfW(Dyn) & entry) {
             return entry.d_tag == DT_NEEDED && table<char>(DT_STRTAB) + entry.d_un.d_val == soname;
           }) != nullptr;
  }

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
          visit(Import{names + symbol.st_name, at<void*>(base_ + entry.r_offset),
                       symbol.st_shndx == SHN_UNDEF ? nullptr : at<void>(base_ + symbol.st_value)});
        }
      }
    }
  }

  /// Other threads may be calling through the slot.
  void redirect(const Import& import, void* function) const {
    const auto slot = reinterpret_cast<Address>(import.slot);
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
    std::atomic_ref(*import.slot) = function;
    if (is_sealed) {
      mprotect(at<void>(page), page_size, PROT_READ);
    }
  }

  /// The bytes of each loaded segment that has exactly these permissions.
  [[nodiscard]] std::vector<std::string_view> contents(ElfW(Word) permissions) const {
    std::vector<std::string_view> found;
    for (const ElfW(Phdr) & header : segments_) {
      if (header.p_type == PT_LOAD && header.p_flags == permissions) {
        found.emplace_back(at<char>(base_ + header.p_vaddr), header.p_filesz);
      }
    }
    return found;
  }

  [[nodiscard]] bool holds(const void* address) const {
    return segment(PT_LOAD, reinterpret_cast<Address>(address)) != nullptr;
  }

 private:
  template <class T>
  static T* at(Address address) {
    return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
  }

  [[nodiscard]] const ElfW(Phdr) * segment(ElfW(Word) type, Address address) const {
    const auto found = std::ranges::find_if(segments_, [&](const ElfW(Phdr) & header) {
      return header.p_type == type && address - base_ - header.p_vaddr < header.p_memsz;
    });
    return found == segments_.end() ? nullptr : &*found;
  }

  /// Of the dynamic section. Null if there is none.
  template <class Predicate>
      [[nodiscard]] const ElfW(Dyn) * find_entry(const Predicate& is_wanted) const {
    const auto dynamic = std::ranges::find(segments_, ElfW(Word){PT_DYNAMIC}, &ElfW(Phdr)::p_type);
    for (const auto* entry = dynamic == segments_.end() ? nullptr
                                                        : at<ElfW(Dyn)>(base_ + dynamic->p_vaddr);
         entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
      if (is_wanted(*entry)) {
        return entry;
      }
    }
    return nullptr;
  }

  [[nodiscard]] Address value(ElfW(Sxword) tag) const {
    const auto* found = find_entry([&](const ElfW(Dyn) & entry) { return entry.d_tag == tag; });
    return found != nullptr ? found->d_un.d_val : 0;
  }

  /// The loader adds the base only where the dynamic section is writable.
  template <class T>
  [[nodiscard]] const T* table(ElfW(Sxword) tag) const {
    const Address address = value(tag);
    return at<T>(address < base_ ? base_ + address : address);
  }

  const char* path_;
  Address base_;
  std::span<const ElfW(Phdr)> segments_;
};

}  // namespace breakeven::system
