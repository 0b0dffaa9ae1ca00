"""SciPy: the transition matrix of a Markov chain in continuous time."""

import numpy as np
import scipy.linalg
from stopwatch import timed


def job() -> list[float]:
    rng = np.random.default_rng(1)
    rates = rng.exponential(0.01, (4400, 4400))
    rates -= np.diag(rates.sum(axis=1))
    transitions = scipy.linalg.expm(rates / 2)
    return [np.trace(transitions), np.linalg.norm(transitions)]


timed(job)
