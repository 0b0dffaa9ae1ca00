"""Tells when SciPy would surely not warn that a matrix is ill-conditioned.

It warns if LAPACK's estimate of the condition number, which is never too high, exceeds 1 / eps. The
factors that it needs stay on the device, so these find an upper bound in other ways.
"""

import functools
import math
from typing import Any

import numpy as np

from breakeven import _native
from breakeven._jobs import Array

PROBES = 8
# The chance that every probe has less than 1 / MARGIN in a given direction is 4e-7.
MARGIN = 5


@functools.lru_cache(maxsize=4)
def probes(order: int) -> Array:
    """Right-hand sides whose solutions show the norm of the inverse."""
    return np.random.default_rng(order).standard_normal((order, PROBES))


def _is_low(condition: float, dtype: np.dtype[Any]) -> bool:
    return condition < 0.5 / float(np.finfo(dtype).eps)


def is_clear_by_inverse(a: Array, inverse: Array) -> bool:
    return _is_low(max(_native.norms(a)) * max(_native.norms(inverse)), a.dtype)


def is_clear_by_probes(norm: float, solutions: Array) -> bool:
    largest = float(np.abs(solutions).max())
    # Scaled, so that no square overflows.
    longest = largest * math.sqrt((np.abs(solutions / largest) ** 2).sum(axis=0).max())
    return _is_low(norm * MARGIN * math.sqrt(len(solutions)) * longest, solutions.dtype)
