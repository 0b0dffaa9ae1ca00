"""NumPy: a loop of mid-sized products, which finds density matrices without eigenvectors."""

import numpy as np
from stopwatch import timed


def job() -> list[float]:
    rng = np.random.default_rng(1)
    n = 1250
    energies = []
    for _ in range(8):
        h = rng.standard_normal((n, n))
        h = (h + h.T) / np.sqrt(2 * n)
        density = np.eye(n) / 2 - h / 5
        for _ in range(20):
            square = density @ density
            density = 3 * square - 2 * square @ density
        energies.append(np.vdot(density, h))
    return energies


timed(job)
