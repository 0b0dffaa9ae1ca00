"""The engine's calls for what NumPy and SciPy both do.

Each function allocates the results, and gives `finish` those once the device has written them. No
page of them is touched before the device has been chosen, and no input is ever written.
"""

import math
from collections.abc import Callable
from typing import Any, Literal, TypeVar

import numpy as np

from breakeven import _native
from breakeven._native import Job, Part, Routine, Transpose, Vectors

_T = TypeVar("_T")
Array = np.ndarray[Any, np.dtype[Any]]
Order = Literal["C", "F"]
Finish = Callable[..., object]
Check = Callable[[], bool] | None


def attempt(step: Callable[[], _T]) -> _T | None:
    """Its result, or None if it cannot serve. Any exception of the program's own propagates."""
    try:
        return step()
    except Exception as error:
        if not _native.is_own_error(error):
            raise
        return None


def are_matrices(*arrays: Any) -> bool:
    """Whether they are plain, not empty, and of one type."""
    return all(
        type(array) is np.ndarray
        and array.dtype == arrays[0].dtype
        and array.size > 0
        and _native.is_matrix(array)
        for array in arrays
    )


def is_square(a: Any) -> bool:
    return are_matrices(a) and a.shape[0] == a.shape[1]


def as_columns(b: Any) -> Any:
    return b[:, None] if type(b) is np.ndarray and b.ndim == 1 else b


def is_system(a: Any, b: Any) -> bool:
    return are_matrices(a, b) and a.shape[0] == a.shape[1] == b.shape[0]


def are_finite(*arrays: Array) -> bool:
    return all(math.isfinite(_native.norms(array)[0]) for array in arrays)


def passes(check: Check) -> bool:
    return check is None or check()


def same(result: object) -> object:
    return result


def order_of(array: Array) -> Order:
    """Of a matrix, or of each in a stack."""
    return "F" if array.ndim >= 2 and array.strides[-2] < array.strides[-1] else "C"


def _values_for(a: Array) -> Array:
    return np.empty(min(a.shape), a.real.dtype)


def settle_eigenvectors(result: Any) -> None:
    """The result of eigh, for a matrix or a stack."""
    vectors = result[1]
    for index in np.ndindex(vectors.shape[:-3]):
        _native.settle_signs(vectors[index])


def solve(a: Array, b: Array, order: Order, finish: Finish) -> Job:
    x = np.empty(b.shape, a.dtype, order)
    return Job(Routine.solve_lu, lambda _: finish(x), a, b, x, k=b.shape[1])


def invert(
    a: Array,
    order: Order,
    finish: Finish,
    routine: Routine = Routine.solve_lu,
    lower: bool = True,
    from_left: bool = False,
) -> Job:
    """It solves a x = 1, or `from_left` x a = 1, as getri does. Only that residual is small."""
    x = np.empty(a.shape, a.dtype, order)

    def prepare() -> bool:
        _native.clear(x)
        np.fill_diagonal(x, 1)
        return True

    y, op = (x.T, Transpose.transpose) if from_left else (x, Transpose.none)
    return Job(
        routine, lambda _: finish(x), a, y, y, k=len(a), lower=lower, transpose=op, prepare=prepare
    )


def cholesky(a: Array, lower: bool, order: Order, finish: Finish, check: Check = None) -> Job:
    factor = np.zeros(a.shape, a.dtype, order)

    def prepare() -> bool:
        _native.copy(a, factor, Part.lower if lower else Part.upper)
        return passes(check)

    # The transpose of a factor is the other factor of the transpose.
    stored, is_lower = (factor, lower) if order == "F" else (factor.T, not lower)
    return Job(Routine.potrf, lambda _: finish(factor), stored, lower=is_lower, prepare=prepare)


def lu(a: Array, order: Order, finish: Finish) -> Job:
    """The pivots count from one."""
    factors = np.empty(a.shape, a.dtype, order)
    pivots = np.empty(min(a.shape), np.int64)

    def prepare() -> bool:
        _native.copy(a, factors)
        return True

    return Job(
        Routine.getrf, lambda _: finish(factors, pivots), factors, pivots=pivots, prepare=prepare
    )


def qr(
    a: Array, vectors: Vectors, orders: list[Order], finish: Finish, pivots: Array | None = None
) -> Job:
    """`orders` are those of q and r. Without vectors, q is None. Any pivots count from one."""
    m, n = a.shape
    inner = m if vectors is Vectors.full else min(m, n)
    q = None if vectors is Vectors.none else np.empty((m, inner), a.dtype, orders[0])
    r = np.empty((inner, n), a.dtype, orders[-1])
    routine = Routine.qr if pivots is None else Routine.pivoted_qr
    return Job(routine, lambda _: finish(q, r), a, q, r, pivots=pivots, vectors=vectors)


def eigh(
    a: Array,
    lower: bool,
    order: Order | None,
    finish: Finish,
    check: Check = None,
    metric: Array | None = None,
    form: int = 1,
    subset: range | None = None,
) -> Job:
    """With no `order` for the vectors, there are none."""
    count, room = len(a if subset is None else subset), _values_for(a)
    vectors = None if order is None else np.empty((len(a), count), a.dtype, order)
    whole = Routine.syevd if metric is None else Routine.sygvd
    part = Routine.syevr if metric is None else Routine.sygvx

    def gather(_: int) -> object:
        values = room[:count].copy()
        return finish(values if vectors is None else (values, vectors))

    return Job(
        whole if subset is None else part,
        gather,
        a,
        metric,
        vectors,
        room[:, None],
        k=count,
        lower=lower,
        vectors=Vectors.none if vectors is None else Vectors.thin,
        prepare=check,
        first=0 if subset is None else subset.start,
        form=form,
        settle=settle_eigenvectors,
    )


def eig(a: Array, order: Order | None, may_stay_real: bool = False) -> Job:
    """Complex values, and vectors in this `order`. Those may stay real if all the values are."""
    parts = np.empty((len(a), 2), a.dtype, "F")
    is_real = a.dtype.kind == "f"
    found = None if order is None else np.empty(a.shape, a.dtype, "F" if is_real else order)

    def finish(_: int) -> object:
        values = parts[:, 0].astype(np.result_type(a, np.complex64))
        if is_real:
            values.imag = parts[:, 1]
        if found is None:
            return values
        if not is_real or (may_stay_real and not values.imag.any()):
            return values, np.asarray(found, order=order)
        vectors = np.empty(a.shape, values.dtype, order)
        _native.unpack_vectors(found, parts[:, 1:], vectors)
        return values, vectors

    def settle(result: Any) -> None:
        values, vectors = result if isinstance(result, tuple) else (result, None)
        _native.settle_spectrum(values, vectors, is_real)

    wanted = Vectors.none if found is None else Vectors.thin
    first, second = parts[:, :1], parts[:, 1:]
    return Job(
        Routine.geev, finish, a, c=found, values=first, vectors=wanted, extra=second, settle=settle
    )


def svd(a: Array, vectors: Vectors, order: Order, finish: Finish) -> Job:
    (m, n), values = a.shape, _values_for(a)
    if vectors is Vectors.none:
        stored = a.T if a.strides[0] > a.strides[1] else a
        return Job(
            Routine.gesdd, lambda _: finish(values), stored, values=values[:, None], vectors=vectors
        )
    is_full = vectors is Vectors.full
    u = np.empty((m, m if is_full else len(values)), a.dtype, order)
    vh = np.empty((n if is_full else len(values), n), a.dtype, order)
    # The transposed equation spares the device the turning of a row-major matrix.
    operands = (a.T, vh.T, u.T) if a.strides[0] > a.strides[1] else (a, u, vh)
    return Job(
        Routine.gesdd,
        lambda _: finish((u, values, vh)),
        *operands,
        values[:, None],
        vectors=vectors,
        settle=lambda result: _native.settle_signs(result[2].T, result[0]),
    )


def least_squares(a: Array, b: Array, cutoff: float, finish: Finish) -> Job:
    """`finish` gets the solution, each column's squared residual, the rank and singular values."""
    (m, n), values = a.shape, _values_for(a)
    sides = np.zeros((max(m, n), b.shape[1]), a.dtype, "F")

    def prepare() -> bool:
        _native.copy(b, sides[:m])
        return True

    def gather(rank: int) -> object:
        return finish(sides[:n], np.sum(np.abs(sides[n:]) ** 2, axis=0), rank, values)

    return Job(
        Routine.gelsd,
        gather,
        a,
        sides,
        values=values[:, None],
        k=b.shape[1],
        cutoff=cutoff,
        prepare=prepare,
    )
