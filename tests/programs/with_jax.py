"""Checks JAX's decompositions on the CPU, which it takes from SciPy's LAPACK."""

import jax
import numpy as np
from jax.numpy import linalg
from matrices import check_product, definite, random

jax.config.update("jax_enable_x64", True)
jax.config.update("jax_platforms", "cpu")

a, b, s = random(70, 70, np.float64), random(70, 9, np.float64), definite(70, np.float64)
check_product(a, np.asarray(linalg.solve(a, b)), b)
lower = np.asarray(linalg.cholesky(s))
check_product(lower, lower.T, s)
check_product(*map(np.asarray, linalg.qr(a)), a)
values, vectors = map(np.asarray, linalg.eigh(s))
check_product(s, vectors, vectors * values)
u, values, vt = map(np.asarray, linalg.svd(a))
check_product(u * values, vt, a)
