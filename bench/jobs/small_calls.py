"""NumPy: a Kalman filter, whose calls are all tiny."""

import numpy as np
from stopwatch import timed


def job() -> list[float]:
    rng = np.random.default_rng(1)
    move = np.eye(6) + 0.1 * np.eye(6, k=3)
    see = np.eye(3, 6)
    state, cover = np.zeros(6), np.eye(6)
    for seen in rng.standard_normal((125000, 3)):
        state, cover = move @ state, move @ cover @ move.T + 0.01 * np.eye(6)
        gain = np.linalg.solve(see @ cover @ see.T + np.eye(3), see @ cover).T
        state, cover = state + gain @ (seen - see @ state), cover - gain @ see @ cover
    return [np.linalg.norm(state), np.trace(cover)]


timed(job)
