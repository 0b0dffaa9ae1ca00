"""NumPy: the eigenvectors of a tight-binding model at many wave vectors."""

import numpy as np
from stopwatch import timed


def job() -> list[float]:
    rng = np.random.default_rng(1)
    n = 260
    on_site = rng.standard_normal((n, n))
    hopping = rng.standard_normal((n, n))
    energy = spread = 0.0
    for k in np.linspace(0, np.pi, 220):
        h = on_site + hopping * np.exp(1j * k)
        values, vectors = np.linalg.eigh(h + h.conj().T)
        energy += values[: n // 2].sum()
        spread += (np.abs(vectors) ** 4).sum()
    return [energy, spread]


timed(job)
