#pragma once

#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <optional>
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
      : path_(info.dlpi_name),
        base_(info.dlpi_addr),
        segments_(info.dlpi_phdr, info.dlpi_phnum),
        loads_(info.dlpi_adds) {}

  /// Empty for the program.
  [[nodiscard]] const char* path() const { return path_; }

  /// How many objects the process had ever loaded when this one was visited.
  [[nodiscard]] std::uint64_t loads_so_far() const { return loads_; }

  /// From the start of its first segment to the end of its last.
  [[nodiscard]] std::pair<Address, Address> extent() const {
    std::pair<Address, Address> all{UINTPTR_MAX, 0};
    for (const ElfW(Phdr) & header : segments_) {
      if (header.p_type == PT_LOAD) {
        all = {std::min(all.first, base_ + header.p_vaddr),
               std::max(all.second, base_ + header.p_vaddr + header.p_memsz)};
      }
    }
    return all;
  }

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
  void redirect(const Import& import, void* function) const { overwrite(*import.slot, function); }

  /// Whether the loader has yet to seal the slot, and so would not survive redirect().
  [[nodiscard]] bool is_being_bound(const Import& import) const {
    constexpr int populate_for_writing = 23;
    const auto slot = reinterpret_cast<Address>(import.slot);
    return is_sealed(slot) && madvise(page_of(slot), 1, populate_for_writing) == 0;
  }

  /// The function that the loader would find in it under that name, or null.
  [[nodiscard]] void* definition(std::string_view name) const {
    const ElfW(Sym)* symbol = exported(name);
    return symbol != nullptr ? at<void>(base_ + symbol->st_value) : nullptr;
  }

  /// Has the loader find another function in the place of a definition().
  void redefine(std::string_view name, void* function) const {
    overwrite(exported(name)->st_value, reinterpret_cast<Address>(function) - base_);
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

  static void* page_of(Address address) {
    return at<void>(address & -static_cast<Address>(getpagesize()));
  }

  /// The loader protects only the pages that end within the segment.
  [[nodiscard]] bool is_sealed(Address address) const {
    const auto* sealed = segment(PT_GNU_RELRO, address);
    return sealed != nullptr &&
           page_of(address) != page_of(base_ + sealed->p_vaddr + sealed->p_memsz);
  }

  /// Does nothing if the word is unaligned, or its page cannot be made writable.
  template <class Word>
  void overwrite(Word& word, Word value) const {
    const auto address = reinterpret_cast<Address>(&word);
    const auto* loaded = segment(PT_LOAD, address);
    if (loaded == nullptr || address % sizeof word != 0) {
      return;
    }
    const int usual = PROT_READ | ((loaded->p_flags & PF_X) != 0 ? PROT_EXEC : 0);
    if ((loaded->p_flags & PF_W) != 0 && !is_sealed(address)) {
      std::atomic_ref(word).store(value);
    } else if (mprotect(page_of(address), 1, usual | PROT_WRITE) == 0) {
      std::atomic_ref(word).store(value);
      mprotect(page_of(address), 1, usual);
    }
  }

  /// GNU's hash table has four counts, a filter, the buckets and then the chains, which leave out
  /// the first symbols and end at an odd entry.
  [[nodiscard]] ElfW(Sym) * exported(std::string_view name) const {
    const auto* counts = value(DT_GNU_HASH) != 0 ? table<std::uint32_t>(DT_GNU_HASH) : nullptr;
    if (counts == nullptr || counts[0] == 0) {
      return nullptr;
    }
    const std::size_t filter_words = std::size_t{counts[2]} * (__ELF_NATIVE_CLASS / 32);
    const std::uint32_t* buckets = counts + 4 + filter_words;
    const std::uint32_t* chains = buckets + counts[0];
    std::uint32_t hash = 5381;
    for (const unsigned char letter : name) {
      hash = hash * 33 + letter;
    }
    for (std::uint32_t index = buckets[hash % counts[0]]; index != 0;
         index = chains[index - counts[1]] % 2 == 0 ? index + 1 : 0) {
      ElfW(Sym)& symbol = table<ElfW(Sym)>(DT_SYMTAB)[index];
      if (symbol.st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol.st_info) == STT_FUNC &&
          table<char>(DT_STRTAB) + symbol.st_name == name) {
        return &symbol;
      }
    }
    return nullptr;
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
  [[nodiscard]] T* table(ElfW(Sxword) tag) const {
    const Address address = value(tag);
    return at<T>(address < base_ ? base_ + address : address);
  }

  const char* path_;
  Address base_;
  std::span<const ElfW(Phdr)> segments_;
  std::uint64_t loads_;
};

/// Visits the loaded objects in load order, until `is_wanted` is true of one. None is unloaded
/// meanwhile, and no other thread is in such a visit, but the last may still be being relocated.
template <class Predicate>
std::optional<Image> find_image(const Predicate& is_wanted) {
  std::optional<Image> found;
  auto visit = [&](const Image& image) {
    found = is_wanted(image) ? std::optional(image) : std::nullopt;
    return found ? 1 : 0;
  };
  dl_iterate_phdr([](dl_phdr_info* info, std::size_t /*size*/,
                     void* state) { return (*static_cast<decltype(visit)*>(state))(Image(*info)); },
                  &visit);
  return found;
}

template <class Visit>
void each_image(const Visit& visit) {
  find_image([&](const Image& image) {
    visit(image);
    return false;
  });
}

}  // namespace breakeven::system
