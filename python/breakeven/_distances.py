"""Takes over SciPy's cdist and pdist, which run on one core and call no BLAS."""

import functools
import math
import sys
from types import ModuleType
from typing import Any

import numpy as np

from breakeven import _jobs, _native, _numpy
from breakeven._gates import Function, Takeovers, library_behind, take_over_planned
from breakeven._jobs import Array
from breakeven._native import Job, Metric, Routine, Transpose

_METRICS = {
    name: metric
    for metric, names in {
        Metric.euclidean: ("euclidean", "euclid", "eu", "e"),
        Metric.squared_euclidean: ("sqeuclidean", "sqeuclid", "sqe"),
        Metric.city_block: ("cityblock", "cblock", "cb", "c"),
        Metric.cosine: ("cosine", "cos"),
        Metric.correlation: ("correlation", "co"),
    }.items()
    for name in names
}

# A point's few coordinates make a whole row of work.
_DISCOUNT = 64


def _can_take(out: Any, shape: tuple[int, ...], points: list[Array]) -> bool:
    return (
        type(out) is np.ndarray
        and (out.shape, out.dtype) == (shape, float)
        and out.flags.carray
        and not any(np.may_share_memory(out, x) for x in points)
    )


def _job(metric: object, out: Any, *point_sets: Any) -> Job | None:
    """Between two sets, or condensed within one. SciPy takes all real numbers as doubles."""
    known = _METRICS.get(metric.lower()) if type(metric) is str else None
    if known is None or not all(
        type(x) is np.ndarray and x.ndim == 2 and x.dtype.kind in "fiu" and x.itemsize <= 8
        for x in point_sets
    ):
        return None
    (rows, k), (cols, other_k) = point_sets[0].shape, point_sets[-1].shape
    is_condensed = len(point_sets) == 1
    shape = (rows * (rows - 1) // 2,) if is_condensed else (rows, cols)
    size = math.prod(shape)
    if k != other_k or size < _native.least_size():
        return None
    points = [np.asarray(x, float) for x in point_sets]
    if not _jobs.are_matrices(*points) or not (out is None or _can_take(out, shape, points)):
        return None
    result = np.empty(shape) if out is None else out
    # The result is row-major, so the engine's first set is the second.
    (a, op_a), (b, op_b) = (
        (x.T, Transpose.transpose) if x.flags.c_contiguous else (x, Transpose.none)
        for x in (points[-1], points[0])
    )
    return Job(
        Routine.distances,
        lambda _: result,
        a,
        b,
        result[:, None] if is_condensed else result.T,
        k=k,
        shape=(cols, rows - is_condensed),
        transpose=op_a,
        transpose_others=op_b,
        metric=known,
        is_condensed=is_condensed,
        detour_bytes=2 * size * (k + 6),  # It takes a third of a nanosecond for each term.
    )


def _cdist(
    _original: Function, XA: Array, XB: Array, metric: object = "euclidean", *, out: object = None
) -> Job | None:
    return _job(metric, out, XA, XB)


def _pdist(
    _original: Function, X: Array, metric: object = "euclidean", *, out: object = None
) -> Job | None:
    return _job(metric, out, X)


_PLANS: dict[str, tuple[Function, str]] = {"cdist": (_cdist, "XA"), "pdist": (_pdist, "X")}

FUNCTIONS = {f"scipy.spatial.distance.{name}": f"scipy.spatial.distance.{name}" for name in _PLANS}


def take_over(distance: ModuleType, takeovers: Takeovers) -> None:
    _numpy.require_familiar()
    blas = library_behind(sys.modules["numpy._core._multiarray_umath"], "dgemm")
    for name, (plan, weighed) in _PLANS.items():
        step = functools.partial(
            take_over_planned, takeovers, distance, name, plan, blas, weighed, _DISCOUNT
        )
        takeovers.attempt(f"scipy.spatial.distance.{name}", step)
