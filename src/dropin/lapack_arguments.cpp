#include "dropin/lapack_arguments.hpp"

#include <cmath>

namespace breakeven::dropin {

LapackArguments::LapackArguments(Family family, const host::FortranWords& words, bool wide)
    : family_(family), words_(words), wide_(wide) {
  positions_.fill(-1);
  short next = 0;
  for (const char role : describe(family.routine).arguments) {
    if (is_passed(role, family.scalar)) {
      positions_[role - 'A'] = next++;
    }
  }
}

double LapackArguments::real(char role) const {
  return is_single(family_.scalar) ? *pointer<float>(address(role))
                                   : *pointer<double>(address(role));
}

char LapackArguments::flag(Decoded& out, char role, std::string_view letters) const {
  char letter = letters.front();
  read_flag<Interface::fortran>(out, letter, address(role), letters, 0);
  return letter;
}

void LapackArguments::read_shapes(Decoded& out) const {
  Call& call = out.call;
  for (const char size : {'m', 'n', 'k'}) {
    if (has(size)) {
      call.*size_member(size) = integer(size);
      out.valid = out.valid && integer(size) > 0;
    }
  }
  for (const char ld : {'a', 'b', 'c'}) {
    if (has(ld)) {
      const auto matrix = static_cast<char>(ld - 'a' + 'A');
      call.*operand_members[ld - 'a'] = {pointer<std::byte>(address(matrix)), integer(ld)};
      out.valid = out.valid && integer(ld) > 0;
    }
  }
}

void LapackArguments::read_spectrum(Decoded& out) const {
  Call& call = out.call;
  Spectrum& spectrum = call.spectrum;
  spectrum.kind = static_cast<Spectrum::Kind>(flag(out, 'G', "AIV"));
  call.k = call.n;
  if (spectrum.kind == Spectrum::Kind::indices) {
    out.valid =
        out.valid && 1 <= integer('i') && integer('i') <= integer('f') && integer('f') <= call.n;
    if (out.valid) {
      spectrum.first = integer('i') - 1;
      spectrum.end = integer('f');
      call.k = spectrum.end - spectrum.first;
    }
  } else if (spectrum.kind == Spectrum::Kind::interval) {
    spectrum.above = real('l');
    spectrum.up_to = real('u');
    out.valid = out.valid && std::isless(spectrum.above, spectrum.up_to);
  }
}

void LapackArguments::read_eigenproblem(Decoded& out) const {
  Call& call = out.call;
  call.triangle = static_cast<Triangle>(flag(out, 'U', "UL"));
  if (has('G')) {
    read_spectrum(out);
  } else {
    call.c = call.a;
  }
  if (has('F')) {
    call.form = integer('F');
    out.valid = out.valid && 1 <= call.form && call.form <= 3;
  }
  if (flag(out, 'J', "NV") == 'N') {
    call.routine = without_vectors(call.routine);
    call.k = 0;
  }
}

void LapackArguments::read_svd(Decoded& out) const {
  Call& call = out.call;
  char left = flag(out, has('K') ? 'K' : 'E', "NASO");
  char right = has('K') ? left : flag(out, 'O', "NASO");
  if (left == 'O' && right == 'O') {
    // gesdd puts the longer vectors in a. gesvd must be told which.
    out.valid = out.valid && has('K');
    (call.m < call.n ? left : right) = 'S';
  }
  const auto vectors = [](char job) {
    return job == 'N' ? Vectors::none : job == 'A' ? Vectors::full : Vectors::thin;
  };
  call.left = vectors(left);
  call.right = vectors(right);
  call.b = left == 'O' ? call.a : call.b;
  call.c = right == 'O' ? call.a : call.c;
  if (left == 'N' && right == 'N') {
    call.routine = without_vectors(call.routine);
  }
}

Decoded LapackArguments::decode() const {
  Decoded out{.call = {.routine = family_.routine, .scalar = family_.scalar}, .info = address('I')};
  Call& call = out.call;
  read_shapes(out);
  call.tau = pointer<std::byte>(address('H'));
  call.values = pointer<std::byte>(address('V'));
  if (has('S')) {
    call.from = static_cast<From>(flag(out, 'S', "LR"));
  }
  if (has('T')) {
    call.trans_a = static_cast<Transpose>(flag(out, 'T', is_complex(call.scalar) ? "NC" : "NT"));
  }
  if (has('e')) {
    call.cutoff = real('e');
    out.valid = out.valid && !std::isnan(call.cutoff);
  }
  if (has('J')) {
    read_eigenproblem(out);
  } else if (has('K') || has('E')) {
    read_svd(out);
  }
  return out;
}

}  // namespace breakeven::dropin
