"""NumPy: the modes of a random neural network, and how the least stable ones are spread."""

import numpy as np
from stopwatch import timed


def job() -> list[float]:
    rng = np.random.default_rng(1)
    n = 2100
    jacobian = rng.standard_normal((n, n)) / n**0.5 - np.eye(n)
    rates, modes = np.linalg.eig(jacobian)
    slowest = modes[:, rates.real > -0.1]
    return [rates.real.max(), (np.abs(slowest) ** 4).sum()]


timed(job)
