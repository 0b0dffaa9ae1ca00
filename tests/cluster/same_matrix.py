"""Decomposes the same matrices on every rank, and prints a digest of the results."""

import hashlib

import numpy as np

digest = hashlib.sha256()
for order in (2, 150):
    a = np.random.default_rng(order).standard_normal((order, order))
    for result in (*np.linalg.eigh(a + a.T), *np.linalg.svd(a)):
        digest.update(result.tobytes())
print(digest.hexdigest() + "\n", end="")  # In one write, since the ranks share the output.
