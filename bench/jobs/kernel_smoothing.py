"""SciPy: Nadaraya and Watson's regression with a rational kernel, on cdist."""

import numpy as np
from scipy.spatial.distance import cdist
from stopwatch import timed


def job() -> list[float]:
    rng = np.random.default_rng(1)
    known, wanted = rng.random((9000, 128)), rng.random((6000, 128))
    weights = cdist(wanted, known, "sqeuclidean")
    np.reciprocal(weights, out=weights)
    values = weights @ np.sin(known.sum(1)) / weights.sum(1)
    return [values.mean(), values.std()]


timed(job)
