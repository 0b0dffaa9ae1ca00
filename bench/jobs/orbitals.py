"""SciPy: the occupied states of a chain in an overlapping basis, iterated towards consistency."""

import numpy as np
import scipy.linalg
from stopwatch import timed


def job() -> list[float]:
    n, occupied = 2600, [0, 129]
    distances = np.arange(n)
    overlap = scipy.linalg.toeplitz(0.4**distances)
    hamiltonian = scipy.linalg.toeplitz(-1 / (1 + distances) ** 2)
    on_site = np.random.default_rng(1).uniform(-1, 1, n)
    density = np.zeros(n)
    for _ in range(4):
        np.fill_diagonal(hamiltonian, on_site + 0.2 * density)
        energies, states = scipy.linalg.eigh(hamiltonian, overlap, subset_by_index=occupied)
        density = (states**2).sum(axis=1)
    return [energies.sum(), density.max()]


timed(job)
