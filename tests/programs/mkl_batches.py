"""mkl_batches.py MKL grouped|strided CASE...: checks that form of batched gemm in each case."""

import ctypes
import sys

import numpy as np
from matrices import random, times

COUNT = 5
ROW_MAJOR, PLAIN, ADJOINT = 101, 111, 113
LETTERS = {np.float32: "s", np.float64: "d", np.complex64: "c", np.complex128: "z"}
mkl, form = ctypes.CDLL(sys.argv[1]), sys.argv[2]


def address(array):
    return ctypes.c_void_p(array.ctypes.data)


def stack(rows, columns, dtype):
    return random(COUNT * rows, columns, dtype).reshape(COUNT, rows, columns)


def multiply(a, b, c, suffix="", groups=(COUNT,)):
    """Each c becomes a bᴴ / 2 + 2 c."""
    expected = [times(x, y.conj().T) / 2 + 2 * z for x, y, z in zip(a, b, c, strict=True)]
    name = f"cblas_{LETTERS[c.dtype.type]}gemm_batch"
    sizes = [PLAIN, ADJOINT, *c.shape[1:], a.shape[2]]
    if form == "strided":
        words = [ctypes.c_int64(size) for size in sizes]
        scalars = [np.array([value], c.dtype) for value in (0.5, 2)]
        alpha, beta = (
            address(s) if np.iscomplexobj(c) else np.ctypeslib.as_ctypes_type(c.dtype)(s[0])
            for s in scalars
        )
        a, b, out = (
            [address(x), *(ctypes.c_int64(step // x.itemsize) for step in x.strides[1::-1])]
            for x in (a, b, c)
        )
        count = ctypes.c_int64(COUNT)
        mkl[f"{name}_strided{suffix}"](ROW_MAJOR, *words, alpha, *a, *b, beta, *out, count)
    else:
        integer = np.int64 if suffix else np.int32

        def each(value, dtype=integer):
            return np.full(len(groups), value, dtype)

        arrays = [each(flag, np.int32) for flag in sizes[:2]] + [each(n) for n in sizes[2:]]
        a, b, out = (
            [np.array([item.ctypes.data for item in x]), each(x.strides[1] // x.itemsize)]
            for x in (a, b, c)
        )
        arrays += [each(0.5, c.dtype), *a, *b, each(2, c.dtype), *out]
        counts = np.array(groups, integer)
        count = ctypes.c_int64(len(groups))
        mkl[name + suffix](ROW_MAJOR, *map(address, arrays), count, address(counts))
    np.testing.assert_allclose(c, expected, atol=1000 * np.finfo(c.dtype).eps)


for case in sys.argv[3:]:
    dtype = next((t for t, letter in LETTERS.items() if letter == case), np.float64)
    a, b, c = stack(31, 27, dtype), stack(29, 27, dtype), stack(31, 29, dtype)
    if case == "shared":
        b = np.broadcast_to(b[0], b.shape)
    elif case == "padded":
        a = stack(31, 30, dtype)[:, :, :27]
    elif case == "reversed":
        a = a[::-1]
    elif case == "large":
        a, b, c = stack(520, 2, dtype), stack(520, 2, dtype), stack(520, 520, dtype)
    multiply(a, b, c, "_64" if case == "wide" else "", (2, 3) if case == "groups" else (COUNT,))
