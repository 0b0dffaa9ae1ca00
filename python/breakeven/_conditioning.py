"""Tells when SciPy would surely not warn that a matrix is ill-conditioned.

It warns if LAPACK's estimate of the condition number, which is never too high, exceeds 1 / eps. The
factors that it needs stay on the device, so these find an upper bound in other ways. Of a stack,
they speak for every item.
"""

import functools
import math
from typing import Any

import numpy as np

from breakeven import _native, _stacks
from breakeven._jobs import Array

PROBES = 8
# The chance that every probe has less than 1 / MARGIN in a given direction is 4e-7.
MARGIN = 5
# Beyond it, finding the true figures would cost as much as the original.
MOST_DOUBTFUL_SHARE = 0.125


@functools.lru_cache(maxsize=4)
def _probes(order: int) -> Array:
    """Each row is a right-hand side. Their solutions show the norm of the inverse."""
    return np.random.default_rng(order).standard_normal((PROBES, order))


def _is_low(a: Array, bounds: Any) -> bool:
    """Among many items a few loose bounds are usual, so those items get their true figure."""
    limit = 0.5 / float(np.finfo(a.dtype).eps)
    is_doubtful = ~(np.asarray(bounds) < limit)
    if not is_doubtful.any():
        return True
    if a.ndim == 2 or is_doubtful.mean() > MOST_DOUBTFUL_SHARE:
        return False
    items = a[is_doubtful].astype(np.result_type(a, float))
    return all(np.linalg.cond(x, 1).max() < limit for x in (items, items.mT))


def norm_bound(a: Array, is_triangle: bool) -> float:
    """The sum of both norms bounds that of a matrix of which only one triangle is stored."""
    return sum(_native.norms(a)) if is_triangle else max(_native.norms(a))


@np.errstate(all="ignore")
def is_clear_by_inverse(a: Array, inverse: Array, norm: float | Array) -> bool:
    """`norm` is a bound on that of `a`."""
    if a.ndim > 2:
        return _is_low(a, norm * _stacks.norms(inverse))
    return _is_low(a, norm * max(_native.norms(inverse)))


@np.errstate(all="ignore")
def write_probes(norm: float | Array, sides: Array) -> None:
    """In proportion to the matrix, so that their solutions' squares can only overflow."""
    scale = np.asarray(norm)[..., None, None]
    np.multiply(_probes(sides.shape[-2]), scale, out=sides.mT)


@np.errstate(all="ignore")
def is_clear_by_probes(a: Array, solutions: Array) -> bool:
    longest = np.sqrt(np.vecdot(solutions.mT, solutions.mT).real.max(axis=-1))
    return _is_low(a, MARGIN * math.sqrt(a.shape[-1]) * longest)
