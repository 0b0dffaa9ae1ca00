"""NumPy: block power iteration, whose calls are bound by memory."""

import numpy as np
from stopwatch import timed


def job() -> list[float]:
    rng = np.random.default_rng(1)
    a = rng.random((7000, 7000))
    block = rng.random((7000, 2))
    for _ in range(300):
        block = a @ block
        block[:, 0] = a.T @ block[:, 0]
        block /= np.linalg.norm(block, axis=0)
    return [block.sum(), np.linalg.norm(a @ block)]


timed(job)
