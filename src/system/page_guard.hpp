#pragma once

#include "system/descriptor.hpp"
#include "system/mappings.hpp"

#include <stdexcept>

namespace breakeven::system {

/// Says why memory cannot be watched.
class CannotWatch : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Linux's asynchronous write protection. A write to a protected page goes ahead at once, and only
/// leaves a mark in the page table. Destroying this leaves every mapping as it was found.
///
/// Every Span here is of whole pages.
class PageGuard {
 public:
  /// Throws CannotWatch.
  PageGuard();

  /// A mapping can have only one userfaultfd, so a guard gives way to any other in the process.
  /// Throws CannotWatch.
  void require_alone() const;

  /// Registers the mappings that hold these pages. Throws CannotWatch.
  void admit(Span pages, const std::vector<Mapping>& mappings) const;

  /// This clears the marks of earlier writes. If it fails, is_unwritten() is false.
  void protect(Span pages) const;

  /// Spares later writes their faults.
  void release(Span pages) const;

  /// Whether the kernel vouches for each page: that it is there, protected and unwritten.
  [[nodiscard]] bool is_unwritten(Span pages) const;

  /// Whether a later userfaultfd has registered any of these pages, which is_unwritten() cannot
  /// tell. Ask only of pages that it has just vouched for and that cannot be unmapped meanwhile.
  [[nodiscard]] bool is_anothers(Span pages) const;

 private:
  [[nodiscard]] bool is_alone() const;

  Descriptor faults_;
  Descriptor page_map_;
};

}  // namespace breakeven::system
