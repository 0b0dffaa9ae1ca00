"""The plans, as _scipy.py describes them, for SciPy's matrix functions and equations."""

import functools
from typing import Any

import numpy as np

from breakeven import _jobs, _native
from breakeven._gates import Function
from breakeven._jobs import Array, order_of
from breakeven._native import Job, Routine
from breakeven._scipy_habits import may_be_banded, orders_of

# What SciPy spends beyond the engine's own host side, as a Job's `detour_bytes` for each cube of
# the order. It substitutes an element at a time, and takes a Riccati equation's QZ form.
_SUBSTITUTION = 6
_QZ = 150


def _is_triangular(a: Array) -> bool:
    """SciPy needs no Schur form of such a matrix, and keeps its zeros exact."""
    return may_be_banded(a) and not (np.tril(a, -1).any() and np.triu(a, 1).any())


def _function(routine: Routine, original: Function, a: Array, detour: float = 0) -> Job:
    (order,) = orders_of(original, a)
    result = np.empty(a.shape, a.dtype, order)
    # A function of the transpose is the transpose of the function.
    stored, c = (a.T, result.T) if order_of(a) == "C" else (a, result)
    return Job(routine, lambda _: result, stored, c=c, detour_bytes=detour * len(a) ** 3)


def expm(original: Function, A: Array) -> Job | None:
    if not _jobs.is_square(A) or len(A) == 1 or may_be_banded(A):
        return None
    return _function(Routine.expm, original, A)


def sqrtm(original: Function, A: Array) -> Job | None:
    if not _jobs.is_square(A) or len(A) == 1 or _is_triangular(A):
        return None
    return _function(Routine.sqrtm, original, A) if _keeps_type(original, A.dtype) else None


@functools.cache
def _keeps_type(original: Function, dtype: np.dtype[Any]) -> bool:
    """Before 1.16, complex eigenvalues make the root complex, and a complex root is widened."""
    example = np.array([[4, -1], [2, 5]], dtype)
    return bool(_native.call_unrouted(lambda: original(example)).dtype == dtype)


def logm(original: Function, A: Array) -> Job | None:
    # In single precision, SciPy warns that its result is less accurate than a double's.
    if not _jobs.is_square(A) or len(A) == 1 or A.dtype.char in "fF" or _is_triangular(A):
        return None
    return _function(Routine.logm, original, A, _SUBSTITUTION)


def polar(library: "_native.Library", _original: Function, a: Array, side: str = "right") -> object:
    """If the device declines it, the original runs as any Python does, so its SVD is routed."""
    if side not in ("right", "left") or not _jobs.are_matrices(a):
        return None
    order = a.shape[side == "right"]
    u, p = np.empty(a.shape, a.dtype), np.empty((order, order), a.dtype)
    operands = (a, u, p) if side == "right" else (a.T, u.T, p.T)
    return _native.run_on_device(Job(Routine.polar, lambda _: (u, p), *operands), library, True)


def _in_type(dtype: np.dtype[Any], *arrays: Any) -> list[Array] | None:
    """As matrices of that type, if they are plain arrays whose numbers it holds."""
    if not all(type(x) is np.ndarray and np.can_cast(x.dtype, dtype) for x in arrays):
        return None
    converted = [x.astype(dtype, copy=False) for x in arrays]
    return converted if _jobs.are_matrices(*converted) else None


def solve_sylvester(_original: Function, a: Array, b: Array, q: Array) -> Job | None:
    if not (_jobs.are_matrices(a, b) and _jobs.is_square(a) and _jobs.is_square(b)):
        return None
    sides = _in_type(a.dtype, q)
    if sides is None or q.shape != (len(a), len(b)):
        return None
    x = np.empty(q.shape, a.dtype)

    def prepare() -> bool:
        _native.copy(sides[0], x)
        return True

    return Job(
        Routine.sylvester,
        lambda _: x,
        b.T,
        a.T,
        x.T,
        shape=x.T.shape,
        prepare=prepare,
        detour_bytes=_SUBSTITUTION * x.size * sum(x.shape) / 2,
    )


def _lyapunov(routine: Routine, a: Array, q: Array) -> Job | None:
    sides = _in_type(a.dtype, q) if _jobs.is_square(a) else None
    if sides is None or q.shape != a.shape:
        return None
    x = np.empty(a.shape, a.dtype)
    return Job(routine, lambda _: x, a, sides[0], x, detour_bytes=_SUBSTITUTION * len(a) ** 3)


def solve_continuous_lyapunov(_original: Function, a: Array, q: Array) -> Job | None:
    return _lyapunov(Routine.lyapunov, a, q)


def solve_discrete_lyapunov(
    _original: Function, a: Array, q: Array, method: str | None = None
) -> Job | None:
    # SciPy adds an identity of doubles to its matrices, and so has a result in double precision.
    given = _in_type(np.result_type(a, float), a, q) if method in (None, "bilinear") else None
    return None if given is None else _lyapunov(Routine.discrete_lyapunov, *given)


def _is_hermitian(a: Array) -> bool:
    """By a margin on what SciPy asks."""
    size = _native.norms(a)[0]
    return bool(_native.norms(a - a.conj().T)[0] <= 20 * np.spacing(size))


def _riccati(routine: Routine, *arrays: Array) -> Job | None:
    given = _in_type(np.result_type(*arrays, float), *arrays)
    if given is None or any(x.dtype.kind != "i" and x.dtype.char not in "fdFD" for x in arrays):
        return None
    a, b, q, r = given
    n, k = b.shape
    if (a.shape, q.shape, r.shape) != ((n, n), (n, n), (k, k)):
        return None
    x, weighted = np.empty(a.shape, a.dtype), np.empty((k, n), a.dtype)

    def prepare() -> bool:
        """It takes r into b, if r is so clearly definite that this costs few digits."""
        with np.errstate(all="ignore"):
            if not (_jobs.are_finite(b, q, r) and _is_hermitian(q) and _is_hermitian(r)):
                return False
            divisor = np.linalg.inv(np.linalg.cholesky(r))
            np.matmul(divisor.conj(), b.T, out=weighted)
            _native.copy(q, x)
            return bool(np.prod(_native.norms(divisor)) * _native.norms(r)[0] < 1e6 * k)

    return Job(
        routine, lambda _: x, a, weighted.T, x, k=k, prepare=prepare, detour_bytes=_QZ * n**3
    )


def solve_continuous_are(
    _original: Function,
    a: Array,
    b: Array,
    q: Array,
    r: Array,
    e: None = None,
    s: None = None,
    balanced: bool = True,
) -> Job | None:
    return _riccati(Routine.riccati, a, b, q, r) if e is None and s is None else None


def solve_discrete_are(
    _original: Function,
    a: Array,
    b: Array,
    q: Array,
    r: Array,
    e: None = None,
    s: None = None,
    balanced: bool = True,
) -> Job | None:
    return _riccati(Routine.discrete_riccati, a, b, q, r) if e is None and s is None else None
