"""SciPy: the optimal regulator of a large plant, and the variance that noise leaves under it."""

import numpy as np
import scipy.linalg
from stopwatch import timed


def job() -> list[float]:
    rng = np.random.default_rng(1)
    n, inputs = 450, 60
    plant = rng.standard_normal((n, n)) / n**0.5 - 0.8 * np.eye(n)
    drive = rng.standard_normal((n, inputs)) / inputs**0.5
    cost = scipy.linalg.solve_continuous_are(plant, drive, np.eye(n), np.eye(inputs))
    closed_loop = plant - drive @ (drive.T @ cost)
    variance = scipy.linalg.solve_continuous_lyapunov(closed_loop, -np.eye(n))
    return [np.trace(cost), np.trace(variance)]


timed(job)
