"""Each routine's arguments as BLAS and LAPACK document them, and values for a square call.

The lists are written apart from the library's own descriptions, so that they check those.
"""

import ctypes
import functools
import struct
from array import array

# An argument in brackets is the complex types' alone, and one in parentheses the real types'.
# A star marks one that is always real.
PRODUCTS = {
    "gemm": "trans trans n n n alpha a ld b ld beta c ld",
    "symm hemm": "side uplo n n alpha a ld b ld beta c ld",
    "syrk": "uplo trans n n alpha a ld beta c ld",
    "herk": "uplo trans n n *alpha a ld *beta c ld",
    "syr2k": "uplo trans n n alpha a ld b ld beta c ld",
    "her2k": "uplo trans n n alpha a ld b ld *beta c ld",
    "trmm trsm": "side uplo trans diag n n alpha a ld b ld",
    "gemv": "trans n n alpha a ld x incx beta y one",
    "symv hemv": "uplo n alpha a ld x incx beta y one",
    "trmv trsv": "uplo trans diag n a ld b one",
}
OTHERS = {
    "copy": "n x incx y one",
    "gesv": "n n a ld ipiv b ld info",
    "getrf": "n n a ld ipiv info",
    "getrs": "trans n n a ld ipiv b ld info",
    "getri": "n a ld ipiv work lwork info",
    "posv potrs": "uplo n n a ld b ld info",
    "potrf potri": "uplo n a ld info",
    "trtrs": "uplo trans diag n n a ld b ld info",
    "trtri": "uplo diag n a ld info",
    "geqrf": "n n a ld tau work lwork info",
    "orgqr ungqr": "n n n small ld tau work lwork info",
    "ormqr unmqr": "side trans n n n small ld tau c ld work lwork info",
    "gels": "trans n n n spent ld b ld work lwork info",
    "gelsd": "n n n spent ld b ld *w *rcond count work lwork [*work] iwork info",
    "syev heev": "jobz uplo n a ld *w work lwork [*work] info",
    "syevd heevd": "jobz uplo n a ld *w work lwork [*work] [lwork] iwork lwork info",
    "syevr heevr": "jobz all uplo n spent ld *zero *zero one n *zero count *w c ld isuppz "
    "work lwork [*work] [lwork] iwork lwork info",
    "sygvd hegvd": "one jobz uplo n a ld metric ld *w work lwork [*work] [lwork] iwork lwork info",
    "syevx heevx": "jobz all uplo n spent ld *zero *zero one n *zero count *w c ld "
    "work lwork [*work] iwork ifail info",
    "sygv hegv": "one jobz uplo n a ld metric ld *w work lwork [*work] info",
    "sygvx hegvx": "one jobz all uplo n spent ld metric ld *zero *zero one n *zero count *w c ld "
    "work lwork [*work] iwork ifail info",
    "sygst hegst": "one uplo n a ld metric ld info",
    "sytrf hetrf": "uplo n a ld ipiv work lwork info",
    "sytrs hetrs": "uplo n n a ld ipiv b ld info",
    "sysv hesv": "uplo n n a ld ipiv b ld work lwork info",
    "sytri hetri": "uplo n a ld ipiv work info",
    "geev": "jobz jobz n spent ld tau (work) spent ld spent ld work lwork [*work] info",
    "geevx": "trans jobz jobz trans n spent ld tau (work) spent ld spent ld count count *scales "
    "*norm *work *work work lwork [*work] (iwork) info",
    "geqrt": "n n one a ld spent ld work info",
    "geqp3": "n n a ld ipiv tau work lwork [*work] info",
    "gesdd": "all n n spent ld *w b ld c ld work lwork [*work] iwork info",
    "gesvd": "all all n n spent ld *w b ld c ld work lwork [*work] info",
}
ARGUMENTS = {
    name: text.split() for names, text in {**PRODUCTS, **OTHERS}.items() for name in names.split()
}

# Fortran's letter, and CBLAS's number.
FLAGS = {
    "trans": (b"N", 111),
    "uplo": (b"L", 122),
    "diag": (b"N", 131),
    "side": (b"L", 141),
    "jobz": (b"V", None),
    "all": (b"A", None),
}
COLUMN_MAJOR = 102
SCALARS = {"alpha": 0.5, "beta": 2.0, "rcond": 1e-5, "zero": 0.0}
RESULTS = ("a", "b", "c", "y", "w", "small", "ipiv", "count", "info", "ifail", "norm")
X_STRIDE = 3


def element(role, i, j):
    """Of positive definite matrices whose eigenvalues lie well apart."""
    coupling = 0.25 / (1 + i + j) ** 2
    if role == "small":
        return coupling
    return coupling if i != j else 1 if role == "metric" else 2 + i


@functools.cache
def numbers(role, n, code, parts):
    if role in ("x", "y", "tau", "w"):
        values = [1 / (1 + i) if role != "y" else 0 for i in range(X_STRIDE * n)]
    else:
        values = [element(role, i, j) for j in range(n) for i in range(n)]
    # One more, so that even an empty matrix has an address.
    return array(code, [part for value in [*values, 0] for part in (value, 0)[:parts]])


class Call:
    """The arguments of one call, as words for the integer and the floating-point registers."""

    def __init__(self, routine, n, is_wide, is_cblas=False):
        self.n, self.is_cblas = n, is_cblas
        self.real = "f" if routine[0] in "sc" else "d"
        self.integer = "q" if is_wide else "i"
        self.integers = [COLUMN_MAJOR] if is_cblas else []
        self.reals, self.arrays = [], []
        is_complex = routine[0] in "cz"
        for argument in ARGUMENTS[routine[1:]]:
            if not argument.startswith("(" if is_complex else "["):
                self.add(argument.strip("[]()*"), 2 if is_complex and "*" not in argument else 1)

    def add(self, role, parts):
        n = self.n
        room = 6 * n * n + 200 * n + 1000
        sizes = {"n": n, "ld": max(n, 1), "one": 1, "incx": X_STRIDE, "lwork": room}
        if role in FLAGS:
            letter, number = FLAGS[role]
            self.add_value(role, array("b", letter), number)
        elif role in sizes:
            self.add_value(role, array(self.integer, [sizes[role]]), sizes[role])
        elif role in SCALARS and self.is_cblas and parts == 1:
            self.reals.append(int.from_bytes(struct.pack(self.real, SCALARS[role]), "little"))
        elif role in SCALARS:
            self.add_array(role, array(self.real, (SCALARS[role], 0)[:parts]))
        elif role == "ipiv":
            self.add_array(role, array(self.integer, range(1, n + 2)))
        elif role in ("info", "count", "isuppz", "iwork", "ifail"):
            length = 1 if role in ("info", "count") else n if role == "ifail" else room
            self.add_array(role, array(self.integer, [-7]) * length)
        elif role == "work":
            self.add_array(role, array(self.real, [0]) * (parts * room))
        else:
            self.add_array(role, numbers(role, n, self.real, parts)[:])

    def add_value(self, role, for_fortran, for_cblas):
        if self.is_cblas:
            self.integers.append(for_cblas)
        else:
            self.add_array(role, for_fortran)

    def add_array(self, role, values):
        self.arrays.append((role, values))
        self.integers.append(values.buffer_info()[0])

    def run_plainly(self, function):
        """As Fortran would, with the lengths of its flags."""
        function(*map(ctypes.c_void_p, self.integers + [1] * 4))

    def results(self):
        """Magnitudes, since the signs of vectors are free, from both ends of each result."""
        ends = [values[:40] + values[-40:] for role, values in self.arrays if role in RESULTS]
        return [abs(value) for values in ends for value in values]
