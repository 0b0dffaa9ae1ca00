"""SciPy: the Fréchet distance between two sets of 2048 features, as image models are scored."""

import numpy as np
import scipy.linalg
from stopwatch import timed


def job() -> list[float]:
    rng = np.random.default_rng(1)
    n = 2048
    real, generated = (rng.random((5000, n)) * np.geomspace(1, least, n) for least in (0.1, 0.05))
    first, second = np.cov(real, rowvar=False), np.cov(generated, rowvar=False)
    shift = real.mean(0) - generated.mean(0)
    root = scipy.linalg.sqrtm(first @ second).real
    return [shift @ shift + np.trace(first + second - 2 * root)]


timed(job)
