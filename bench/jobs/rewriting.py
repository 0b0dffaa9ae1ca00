"""NumPy: products with a 0.5 GB matrix that is rewritten after every JOB_PERIOD of them."""

import os

import numpy as np
from stopwatch import timed


def job() -> list[float]:
    period = int(os.environ["JOB_PERIOD"])
    a = np.random.default_rng(1).random((8000, 8000))
    x = np.ones(len(a))
    for _ in range(max(60 // period, 8) if period > 1 else 24):
        for _ in range(period):
            x = a @ x
            x /= x[0]
        a *= 0.999
    return [x.sum()]


timed(job)
