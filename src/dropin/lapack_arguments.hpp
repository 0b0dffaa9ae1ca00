#pragma once

#include "dropin/decode.hpp"
#include "host/fortran_words.hpp"

namespace breakeven::dropin {

/// The arguments of a decomposition, found by the characters of its description.
class LapackArguments {
 public:
  LapackArguments(Family family, const host::FortranWords& words, bool wide);

  /// Not valid if LAPACK would refuse the arguments, leaving the work space aside, or if there is
  /// nothing to compute.
  [[nodiscard]] Decoded decode() const;

  [[nodiscard]] bool has(char role) const { return position(role) >= 0; }
  [[nodiscard]] int position(char role) const { return positions_[role - 'A']; }
  [[nodiscard]] Word address(char role) const {
    return has(role) ? reinterpret_cast<Word>(words_[position(role)]) : 0;
  }
  [[nodiscard]] Index integer(char role) const { return load_integer(address(role), wide_); }
  [[nodiscard]] double real(char role) const;

 private:
  /// The flag's letter if it is one of `letters`. If not, the call is not valid.
  char flag(Decoded& out, char role, std::string_view letters) const;
  void read_shapes(Decoded& out) const;
  void read_eigenproblem(Decoded& out) const;
  void read_spectrum(Decoded& out) const;
  void read_svd(Decoded& out) const;

  Family family_;
  const host::FortranWords& words_;
  bool wide_;
  std::array<short, 'z' - 'A' + 1> positions_{};
};

}  // namespace breakeven::dropin
