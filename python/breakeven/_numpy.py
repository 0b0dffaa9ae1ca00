"""Takes over NumPy's calls at its ufuncs, so that it still checks arguments and wraps results.

Its `linalg` computes in double precision whatever it is given, and asks for that by `signature`.
"""

import functools
import sys
from types import ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from breakeven import _jobs, _native
from breakeven._gates import Gate, Plan, Replacements, library_behind, release_of
from breakeven._jobs import Array
from breakeven._native import Job, Vectors

# The oldest that is understood, and the first that is not.
RELEASES = ((2, 1), (2, 6))


def _same(result: object) -> object:
    return result


def _convert(given: tuple[Array, ...], wide: list[Array], then: _jobs.Check) -> bool:
    for source, target in zip(given, wide):
        if target is not source:
            target[...] = source
    return then is None or then()


def _widened(plan: Plan, count: int = 1) -> Plan:
    """Gives `plan` its first `count` arguments in the type that the signature begins with."""

    def with_signature(*arguments: Any, signature: str) -> Job | None:
        arrays = arguments[:count]
        if any(type(array) is not np.ndarray or array.ndim > 2 for array in arrays):
            return None
        wide = [x if x.dtype == signature[0] else np.empty_like(x, signature[0]) for x in arrays]
        job = plan(*wide, *arguments[count:])
        if job is not None:
            job.prepare = functools.partial(_convert, arrays, wide, job.prepare)
        return job

    return with_signature


def _solve(a: Array, b: Array) -> Job | None:
    return _jobs.solve(a, b, "C", _same) if _jobs.is_system(a, b) else None


def _solve_for_vector(a: Array, b: Array) -> Job | None:
    if b.ndim != 1 or not _jobs.is_system(a, b[:, None]):
        return None
    return _jobs.solve(a, b[:, None], "C", lambda x: x[:, 0].copy())


def _inv(a: Array) -> Job | None:
    return _jobs.invert(a, "C", _same) if _jobs.is_square(a) else None


def _sign_and_logarithm(factors: Array, pivots: Array) -> tuple[Any, Any]:
    diagonal = factors.diagonal()
    swaps = np.count_nonzero(pivots != np.arange(1, len(pivots) + 1))
    sign = np.prod(diagonal / np.abs(diagonal))
    return -sign if swaps % 2 else sign, np.sum(np.log(np.abs(diagonal)))


def _slogdet(a: Array) -> Job | None:
    return _jobs.lu(a, "F", _sign_and_logarithm) if _jobs.is_square(a) else None


def _det(a: Array) -> Job | None:
    def finish(factors: Array, pivots: Array) -> object:
        sign, logarithm = _sign_and_logarithm(factors, pivots)
        # Out of range, it is for the original to warn as the program has asked.
        return sign * np.exp(logarithm) if abs(logarithm) < 700 else None

    return _jobs.lu(a, "F", finish) if _jobs.is_square(a) else None


def _cholesky(lower: bool, a: Array) -> Job | None:
    return _jobs.cholesky(a, lower, "C", _same) if _jobs.is_square(a) else None


def _eigh(lower: bool, order: _jobs.Order | None, a: Array) -> Job | None:
    return _jobs.eigh(a, lower, order, _same) if _jobs.is_square(a) else None


def _svd(vectors: Vectors, a: Array) -> Job | None:
    return _jobs.svd(a, vectors, "C", _same) if _jobs.are_matrices(a) else None


def _lstsq(a: Array, b: Array, cutoff: float) -> Job | None:
    if not _jobs.are_matrices(a, b) or len(a) != len(b) or not cutoff < 1:
        return None

    def finish(x: Array, residuals: Array, rank: int, values: Array) -> object:
        return np.ascontiguousarray(x), residuals, np.int32(rank), values

    return _jobs.least_squares(a, b, float(cutoff), finish)


def _qr(a: Array, mode: str = "reduced") -> Job | None:
    """NumPy copies the matrix before its ufuncs and after, so this takes the whole function."""
    vectors = {"reduced": Vectors.thin, "complete": Vectors.full, "r": Vectors.none}.get(mode)
    if vectors is None or not _jobs.are_matrices(a) or a.dtype.char not in "dD":
        return None
    pair = sys.modules["numpy.linalg._linalg"].QRResult
    return _jobs.qr(a, vectors, ["C"], lambda q, r: r if q is None else pair(q, r))


_UFUNC_PLANS = {
    "solve": _widened(_solve, 2),
    "solve1": _widened(_solve_for_vector, 2),
    "inv": _widened(_inv),
    "det": _widened(_det),
    "slogdet": _widened(_slogdet),
    "cholesky_lo": _widened(functools.partial(_cholesky, True)),
    "cholesky_up": _widened(functools.partial(_cholesky, False)),
    "eigh_lo": _widened(functools.partial(_eigh, True, "C")),
    "eigh_up": _widened(functools.partial(_eigh, False, "C")),
    "eigvalsh_lo": _widened(functools.partial(_eigh, True, None)),
    "eigvalsh_up": _widened(functools.partial(_eigh, False, None)),
    "svd": _widened(functools.partial(_svd, Vectors.none)),
    "svd_s": _widened(functools.partial(_svd, Vectors.thin)),
    "svd_f": _widened(functools.partial(_svd, Vectors.full)),
    "lstsq": _widened(_lstsq, 2),
}


def take_over(numpy: ModuleType, replacements: Replacements) -> None:
    if not RELEASES[0] <= release_of(numpy) < RELEASES[1]:
        return
    if blas := library_behind(sys.modules["numpy._core._multiarray_umath"], "dgemm"):
        _native.take_over_matmul(numpy.matmul, blas)
    linalg = sys.modules["numpy.linalg._linalg"]
    ufuncs = linalg._umath_linalg
    if lapack := library_behind(ufuncs, "dgetrf"):
        gates = {
            name: Gate(getattr(ufuncs, name), plan, lapack) for name, plan in _UFUNC_PLANS.items()
        }
        replacements.attribute(linalg, "_umath_linalg", SimpleNamespace(**vars(ufuncs) | gates))
        replacements.everywhere([Gate(linalg.qr, _qr, lapack)])
