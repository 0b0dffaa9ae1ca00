"""Checks geevx's outputs that no wheel exposes: the balancing, and the Schur form left in a."""

import ctypes

import numpy as np
from matrices import TYPES, random

N = 14


def geevx(a):
    real = a.real.dtype
    n, bounds, info = (np.array(x, np.int32) for x in ([N], [0, 0], [-1]))
    form, vectors = a.copy("F"), np.empty_like(a, order="F")
    values = np.zeros((1 if np.iscomplexobj(a) else 2, N), a.dtype)
    scales, norm, work = np.zeros(N, real), np.zeros(1, real), np.zeros(100 * N, a.dtype)
    arguments = [*np.frombuffer(b"BNVN", np.uint8)[:, None], n, form, n, *values, work, n]
    arguments += [vectors, n, *bounds[:, None]]
    arguments += [scales, norm, work, work, work, 100 * n, work.copy(), info]
    letter = {"f": "s", "d": "d", "F": "c", "D": "z"}[a.dtype.char]
    function = getattr(ctypes.CDLL(None), f"{letter}geevx_")
    function(*(ctypes.c_void_p(x.ctypes.data) for x in arguments))
    assert (list(bounds), list(scales), info[0]) == ([1, N], [1] * N, 0)
    return form, values[0] if len(values) == 1 else values[0] + 1j * values[1], norm[0]


for dtype in TYPES:
    basis = random(N, N, dtype)
    a = basis - basis.conj().T * 0.75
    form, values, norm = geevx(a)
    tolerance = 200 * np.finfo(dtype).eps
    np.testing.assert_allclose(norm, np.linalg.norm(a, 1), rtol=tolerance)
    # Only a unitary similarity keeps the singular values of every shift.
    for shift in (0, 1 + 2j):
        ours, theirs = (np.linalg.svdvals(x - shift * np.eye(N)) for x in (form, a))
        np.testing.assert_allclose(ours, theirs, atol=tolerance * norm)
    assert not np.tril(form, -2).any()
    if np.iscomplexobj(a):
        assert not form.diagonal(-1).any() and np.array_equal(form.diagonal(), values)
    else:
        pairs = values.imag[:-1] > 0
        assert pairs.any() and np.array_equal(form.diagonal(-1) != 0, pairs)
        assert np.array_equal(form.diagonal(), values.real)
        products = (form.diagonal(1) * form.diagonal(-1))[pairs]
        np.testing.assert_allclose(-products, values.imag[:-1][pairs] ** 2, rtol=tolerance)
