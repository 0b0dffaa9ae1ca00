"""Checks NumPy's products, solvers and decompositions in every type."""

import numpy as np
from matrices import TYPES, check_product, definite, random

N = 70

for dtype in TYPES:
    a, b, s = random(N, N, dtype), random(N, 31, dtype), definite(N, dtype)
    for left in (a, a.T, np.asfortranarray(a), a[3:50]):
        check_product(left, b, left @ b)
    check_product(b.T, b, b.T @ b)
    check_product(a, np.linalg.solve(a, b), b)
    check_product(a, np.linalg.inv(a), np.eye(N, dtype=dtype))
    lower = np.linalg.cholesky(s)
    check_product(lower, lower.conj().T, s)
    assert np.isclose(np.linalg.slogdet(s)[1], 2 * np.log(lower.diagonal().real).sum(), rtol=1e-4)

    values, vectors = np.linalg.eigh(s)
    check_product(vectors * values, vectors.conj().T, s)
    u, singular_values, vh = np.linalg.svd(a)
    check_product(u * singular_values, vh, a)
    check_product(*np.linalg.qr(a), a)
    check_product(s, np.linalg.lstsq(s, b, rcond=None)[0], b)

np.testing.assert_raises(np.linalg.LinAlgError, np.linalg.solve, np.ones((N, N)), np.ones(N))
