"""scikit-learn: a non-negative factorization of a 0.6 GB matrix."""

import numpy as np
from sklearn.decomposition import NMF  # type: ignore[import-not-found]
from stopwatch import timed


def job() -> list[float]:
    x = np.random.default_rng(1).random((15000, 5000))
    model = NMF(8, init="random", solver="mu", max_iter=100, tol=0, random_state=1).fit(x)
    return [model.reconstruction_err_]


timed(job)
