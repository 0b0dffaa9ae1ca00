"""SciPy: a quadratic programme with equality constraints, along a path of penalties."""

import numpy as np
import scipy.linalg
from stopwatch import timed


def job() -> list[float]:
    rng = np.random.default_rng(1)
    unknowns, constraints = 4600, 900
    n = unknowns + constraints
    system = np.zeros((n, n))
    system[:unknowns, :unknowns] = scipy.linalg.toeplitz(0.9 ** np.arange(unknowns))
    system[:unknowns, unknowns:] = rng.standard_normal((unknowns, constraints))
    targets = rng.standard_normal(n)
    lengths = []
    for penalty in (1.0, 0.1, 0.01):
        system[range(unknowns), range(unknowns)] = 1 + penalty
        solution = scipy.linalg.solve(system, targets, assume_a="sym")
        lengths.append(float(np.linalg.norm(solution[:unknowns])))
    return lengths


timed(job)
