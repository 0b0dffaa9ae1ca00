"""The plans, as _scipy.py describes them, for SciPy's decompositions."""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from breakeven import _jobs
from breakeven._gates import Function
from breakeven._jobs import Array, order_of
from breakeven._native import Job, Vectors
from breakeven._scipy_habits import (
    example_of,
    finiteness_check,
    gives_undefined_residuals,
    is_in_place,
    orders_of,
    shaped_like,
)

# Those that SciPy takes, by whether there is a metric and whether there is a subset.
_EIGH_DRIVERS = {
    (False, False): ("evd", "evr"),
    (False, True): ("evr",),
    (True, False): ("gvd",),
    (True, True): ("gvx",),
}


def qr(
    original: Function,
    a: Array,
    overwrite_a: bool = False,
    *,
    mode: str = "full",
    pivoting: bool = False,
    check_finite: bool = True,
) -> Job | None:
    vectors = {"full": Vectors.full, "economic": Vectors.thin, "r": Vectors.none}.get(mode)
    # Without q, a tall matrix's r has rows of zeros that the engine does not write.
    if (
        vectors is None
        or not _jobs.are_matrices(a)
        or (mode == "r" and a.shape[0] > a.shape[1])
        or is_in_place(overwrite_a, a)
    ):
        return None
    orders = orders_of(original, a, mode=mode, pivoting=pivoting)
    pivots = np.empty(a.shape[1], np.int64) if pivoting else None

    def finish(q: Array | None, r: Array) -> object:
        factors = (r,) if q is None else (q, r)
        if pivots is None:
            return factors
        integer = example_of(original, (order_of(a),), None, pivoting=True)[-1].dtype
        return *factors, (pivots - 1).astype(integer)

    return _jobs.qr(a, vectors, orders, finish, pivots)


def eigh(
    original: Function,
    a: Array,
    b: Array | None = None,
    *,
    lower: bool = True,
    eigvals_only: bool = False,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    type: int = 1,
    check_finite: bool = True,
    subset_by_index: Sequence[int] | None = None,
    subset_by_value: None = None,
    driver: str | None = None,
) -> Job | None:
    given = (a,) if b is None else (a, b)
    if (
        subset_by_value is not None
        or driver not in (None, *_EIGH_DRIVERS[b is not None, subset_by_index is not None])
        or not _jobs.is_square(a)
        or is_in_place(overwrite_a, a)
        or (b is not None and (not _jobs.are_matrices(a, b) or is_in_place(overwrite_b, b)))
    ):
        return None
    subset = None
    if subset_by_index is not None:
        if not subset_by_index:  # As in SciPy, this raises for an array.
            return None
        first, last = map(int, subset_by_index)
        subset = range(first, last + 1)
    order = None if eigvals_only else orders_of(original, a)[0]
    check, form = finiteness_check(check_finite, *given), 1 if b is None else type
    return _jobs.eigh(a, bool(lower), order, _jobs.same, check, b, form, subset)


def eig(
    original: Function,
    a: Array,
    *,
    right: bool = True,
    overwrite_a: bool = False,
    check_finite: bool = True,
) -> Job | None:
    if not _jobs.is_square(a) or is_in_place(overwrite_a, a):
        return None
    if not right:
        return _jobs.eig(a, None)
    # The example's eigenvalues are real.
    vectors = example_of(original, (order_of(a),), None)[1]
    return _jobs.eig(a, order_of(vectors), vectors.dtype.kind == "f")


def eigvals(
    original: Function, a: Array, *, overwrite_a: bool = False, check_finite: bool = True
) -> Job | None:
    return eig(original, a, right=False, overwrite_a=overwrite_a)


def svd(
    original: Function,
    a: Array,
    full_matrices: bool = True,
    compute_uv: bool = True,
    overwrite_a: bool = False,
    check_finite: bool = True,
    lapack_driver: str = "gesdd",
) -> Job | None:
    if lapack_driver != "gesdd" or not _jobs.are_matrices(a) or is_in_place(overwrite_a, a):
        return None
    if compute_uv and max(a.shape) * (max if full_matrices else min)(a.shape) >= 2**31:
        return None  # SciPy refuses it.
    vectors = Vectors.none if not compute_uv else Vectors.full if full_matrices else Vectors.thin
    return _jobs.svd(a, vectors, orders_of(original, a)[0], _jobs.same)


def lstsq(
    original: Function,
    a: Array,
    b: Array,
    cond: float | None = None,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
    lapack_driver: str | None = None,
) -> Job | None:
    given = _jobs.as_columns(b)
    driver = lapack_driver or getattr(sys.modules["scipy.linalg"].lstsq, "default_lapack_driver")
    cutoff = float(np.finfo(a.dtype).eps if cond is None else cond)
    if driver != "gelsd" or not _jobs.are_matrices(a, given) or len(a) != len(b):
        return None
    if not 0 <= cutoff < 1:  # Some releases refuse it.
        return None
    (m, n), (order,) = a.shape, orders_of(original, a, given)
    is_batched = gives_undefined_residuals(original)
    if is_batched and (is_in_place(overwrite_a, a) or is_in_place(overwrite_b, b)):
        return None

    def finish(x: Array, residuals: Any, rank: int, values: Array) -> object:
        if m <= n or (rank < n and not is_batched):
            residuals = np.empty(0, a.dtype)
        elif is_batched:
            residuals = residuals if rank == n else residuals * np.nan
            residuals = residuals.reshape(b.shape[1:]).astype(a.dtype)
        elif b.ndim == 1:
            residuals = residuals[0]
        x = shaped_like(b, x.copy(order))
        return x, residuals, np.int64(rank) if is_batched else rank, values

    return _jobs.least_squares(a, given, cutoff, finish)
