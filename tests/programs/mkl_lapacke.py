"""mkl_lapacke.py MKL: checks its LAPACKE in both layouts, with plain and with 64-bit names."""

import ctypes
import sys

import numpy as np
from matrices import check_product, definite, random

N = 50
mkl = ctypes.CDLL(sys.argv[1])


def lapacke(name, *arguments):
    def word(value):
        if isinstance(value, np.ndarray):
            return ctypes.c_void_p(value.ctypes.data)
        return ctypes.c_int64(ord(value) if isinstance(value, str) else value)

    return mkl[f"LAPACKE_{name}"](*map(word, arguments))


for layout, order in ((101, "C"), (102, "F")):
    for suffix in ("", "_64"):
        a, b, s = random(N, N, np.float64), random(N, N, np.float64), definite(N, np.complex128)
        factors, x, vectors = (matrix.copy(order) for matrix in (a, b, s))
        pivots, values = np.zeros(N, np.int64), np.zeros(N)
        assert lapacke(f"dgesv{suffix}", layout, N, N, factors, N, pivots, x, N) == 0
        check_product(a, x, b)
        assert lapacke(f"zheevd{suffix}", layout, "V", "L", N, vectors, N, values) == 0
        check_product(s, vectors, vectors * values)
        assert lapacke(f"dpotrf{suffix}", layout, "L", -1, factors, N) < 0
