"""NumPy: a fit that ends before a GPU could start."""

import numpy as np
from stopwatch import timed


def job() -> list[float]:
    rng = np.random.default_rng(1)
    x = rng.standard_normal((4000, 600))
    y = x[:, :5].sum(axis=1) + rng.standard_normal(len(x))
    gram = x.T @ x
    weights = np.linalg.solve(gram + np.eye(600), x.T @ y)
    return [np.linalg.norm(weights), np.linalg.eigvalsh(gram)[-1]]


timed(job)
