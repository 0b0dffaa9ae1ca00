"""SciPy: the leading singular values of a 0.6 GB matrix, by ARPACK."""

import numpy as np
from scipy.sparse.linalg import svds
from stopwatch import timed


def job() -> list[float]:
    a = np.random.default_rng(1).random((15000, 5000))
    return sorted(svds(a, 6, v0=np.ones(a.shape[1]))[1])


timed(job)
