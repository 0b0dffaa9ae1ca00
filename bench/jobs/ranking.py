"""NumPy: the stationary distribution of a dense Markov chain of 0.8 GB, by powers."""

import numpy as np
from stopwatch import timed


def job() -> list[float]:
    n = 10000
    chain = np.random.default_rng(1).random((n, n))
    np.fill_diagonal(chain, 10 * n)
    chain /= chain.sum(axis=1, keepdims=True)
    weights = np.eye(1, n)[0]
    for _ in range(400):
        weights = weights @ chain
    return [weights[0], weights.std()]


timed(job)
