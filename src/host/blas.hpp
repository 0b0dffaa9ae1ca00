#pragma once

#include "host/blas_naming.hpp"
#include "host/kernels.hpp"
#include "routines/family.hpp"

#include <array>
#include <memory>
#include <string>
#include <vector>

namespace breakeven::host {

/// A BLAS and LAPACK that is loaded in this process, called through its Fortran symbols.
class Blas final : public Kernels {
 public:
  /// Takes each symbol from the first of the dlopen() `handles` that has it, never the drop-in's.
  Blas(std::vector<void*> handles, Naming naming);

  /// The program's own BLAS if it has one, else the one that the build found. May lack routines.
  static std::shared_ptr<const Blas> system();

  [[nodiscard]] bool supports(const Call& call) const override;
  [[nodiscard]] bool is_doubtful(const Call& call) const override;
  /// A library's thread count is the program's to set, and many callers of a threaded one stall
  /// each other.
  [[nodiscard]] const Kernels* serial() const override { return threads() == 1 ? this : nullptr; }
  [[nodiscard]] SchurRoutines schur_routines(ScalarType scalar) const override {
    return schur_routines_.at(static_cast<std::size_t>(scalar));
  }
  Index run(const Call& call) const override;

  /// The product, version and kernel if the library tells them, else its file.
  [[nodiscard]] std::string name() const;

  /// The count in force now, which the program may change at any time. 0 if the library does not
  /// say.
  [[nodiscard]] int threads() const;

 private:
  [[nodiscard]] void* find(const std::string& symbol) const;
  /// One of the vendor's own functions; null if there is none of this name.
  [[nodiscard]] void* extension(const char* name) const;

  std::vector<void*> handles_;
  Naming naming_;
  /// Looking for it searches the whole library path, so that is done once.
  void* dropin_;
  bool wide_ = false;
  int (*ask_threads_)() = nullptr;
  int threads_at_start_ = 0;
  std::array<void*, family_count> functions_{};
  std::array<SchurRoutines, scalar_types.size()> schur_routines_{};
};

}  // namespace breakeven::host
