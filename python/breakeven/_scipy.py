"""Takes over SciPy's functions whole, since each scans and copies its arguments before LAPACK.

A plan has its function's parameters, so a call with any other goes to the original. So does one
that lets SciPy work in the argument's own memory, since it then makes no copy.
"""

import functools
import math
import sys
from types import ModuleType
from typing import Any

import numpy as np

from breakeven import _conditioning, _jobs, _native, _scipy_stacks, _stacks
from breakeven._gates import Function, Gate, Replacements, library_behind, release_of
from breakeven._jobs import Array, Check, Order, order_of
from breakeven._native import Job, Routine, Transpose, Vectors
from breakeven._scipy_habits import example_of, may_be_banded, may_be_symmetric, orders_of

# The oldest that is understood, and the first that is not.
RELEASES = ((1, 14), (1, 19))

_TRANSPOSES = {0: Transpose.none, 1: Transpose.transpose, 2: Transpose.adjoint}


def _check(is_wanted: bool, *arrays: Array) -> Check:
    return functools.partial(_jobs.are_finite, *arrays) if is_wanted else None


def _is_in_place(overwrite: bool, array: Array) -> bool:
    return bool(overwrite) and array.flags.f_contiguous


def _shaped_like(b: Array, x: Array) -> Array:
    return x[:, 0].copy() if b.ndim == 1 else x


def _solve(
    original: Function,
    a: Array,
    b: Array,
    lower: bool = False,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
    assume_a: str | None = None,
    transposed: bool = False,
) -> Job | None:
    is_definite = assume_a in ("pos", "positive definite")
    given = _jobs.as_columns(b)
    if (
        not _jobs.is_system(a, given)
        or not (is_definite or assume_a in (None, "gen", "general"))
        or (assume_a is None and may_be_banded(a))
        or _is_in_place(overwrite_a, a)
        or (transposed and (is_definite or a.dtype.kind == "c"))
    ):
        return None
    (n, k), (order,) = given.shape, orders_of(original, a, given, assume_a=assume_a or "gen")
    sides = np.empty((n, k + _conditioning.PROBES), a.dtype, "F")

    def prepare() -> bool:
        _native.copy(given, sides[:, :k])
        # The sum bounds the norm of a matrix of which only one triangle is stored, too.
        norm = (sum if is_definite else max)(_native.norms(a))
        _conditioning.write_probes(norm, sides[:, k:])
        return math.isfinite(norm)

    def finish(_: int) -> Array | None:
        if not _conditioning.is_clear_by_probes(a, sides[:, k:]):
            return None
        x = given if _is_in_place(overwrite_b, b) else np.empty(given.shape, a.dtype, order)
        _native.copy(sides[:, :k], x)
        return b if x is given else _shaped_like(b, x)

    routine = Routine.solve_cholesky if is_definite else Routine.solve_lu
    matrix, count = a.T if transposed else a, sides.shape[1]
    return Job(routine, finish, matrix, sides, sides, k=count, lower=bool(lower), prepare=prepare)


def _inv(
    original: Function, a: Array, overwrite_a: bool = False, check_finite: bool = True
) -> Job | None:
    if (
        not _jobs.is_square(a)
        or may_be_banded(a)
        or may_be_symmetric(a)
        or _is_in_place(overwrite_a, a)
    ):
        return None
    (order,) = orders_of(original, a)
    return _jobs.invert(a, order, lambda x: x if _conditioning.is_clear_by_inverse(a, x) else None)


def _cholesky(
    original: Function,
    a: Array,
    lower: bool = False,
    overwrite_a: bool = False,
    check_finite: bool = True,
) -> Job | None:
    """It serves cho_factor too, whose other triangle may hold anything."""
    if not _jobs.is_square(a) or (overwrite_a and a.flags.forc):
        return None
    example = example_of(original, (order_of(a),), None, lower=lower)
    (order,) = orders_of(original, a, lower=lower)

    def finish(factor: Array) -> object:
        return (factor, example[1]) if isinstance(example, tuple) else factor

    return _jobs.cholesky(a, bool(lower), order, finish, _check(check_finite, a))


def _lu_factor(
    original: Function, a: Array, overwrite_a: bool = False, check_finite: bool = True
) -> Job | None:
    if not _jobs.are_matrices(a) or _is_in_place(overwrite_a, a):
        return None
    integer = example_of(original, (order_of(a),), None)[1].dtype
    (order,) = orders_of(original, a)
    return _jobs.lu(a, order, lambda lu, pivots: (lu, (pivots - 1).astype(integer)))


def _substitute(
    routine: Routine, a: Array, b: Array, order: Order, check: Check, **options: Any
) -> Job:
    given = _jobs.as_columns(b)
    x = np.empty(given.shape, a.dtype, order)

    def prepare() -> bool:
        _native.copy(given, x)
        return _jobs.passes(check)

    return Job(
        routine, lambda _: _shaped_like(b, x), a, x, k=x.shape[1], prepare=prepare, **options
    )


def _cho_solve(
    original: Function,
    c_and_lower: tuple[Array, bool],
    b: Array,
    overwrite_b: bool = False,
    check_finite: bool = True,
) -> Job | None:
    (c, lower), given = c_and_lower, _jobs.as_columns(b)
    if not _jobs.is_system(c, given) or _is_in_place(overwrite_b, b):
        return None
    (order,) = orders_of(original, c, given, beside=True)
    return _substitute(
        Routine.potrs, c, b, order, _check(check_finite, c, given), lower=bool(lower)
    )


def _lu_solve(
    original: Function,
    lu_and_piv: tuple[Array, Array],
    b: Array,
    trans: int = 0,
    overwrite_b: bool = False,
    check_finite: bool = True,
) -> Job | None:
    (lu, piv), given = lu_and_piv, _jobs.as_columns(b)
    if not _jobs.is_system(lu, given) or _is_in_place(overwrite_b, b):
        return None
    pivots = piv.astype(np.int64, casting="safe") + 1
    if not 1 <= pivots.min() <= pivots.max() <= len(lu):
        return None
    (order,) = orders_of(original, lu, given, beside=(0, 1, 2))
    return _substitute(
        Routine.getrs, lu, b, order, None, pivots=pivots, transpose=_TRANSPOSES[trans]
    )


def _solve_triangular(
    original: Function,
    a: Array,
    b: Array,
    trans: int | str = 0,
    lower: bool = False,
    unit_diagonal: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
) -> Job | None:
    given = _jobs.as_columns(b)
    if not _jobs.is_system(a, given) or _is_in_place(overwrite_b, b):
        return None
    (order,) = orders_of(original, a, given)
    return _substitute(
        Routine.trtrs,
        a,
        b,
        order,
        _check(check_finite, a, given),
        lower=bool(lower),
        transpose=_TRANSPOSES[("N", "T", "C").index(trans) if isinstance(trans, str) else trans],
        unit_diagonal=bool(unit_diagonal),
    )


def _qr(
    original: Function,
    a: Array,
    overwrite_a: bool = False,
    *,
    mode: str = "full",
    check_finite: bool = True,
) -> Job | None:
    vectors = {"full": Vectors.full, "economic": Vectors.thin, "r": Vectors.none}.get(mode)
    # Without q, a tall matrix's r has rows of zeros that the engine does not write.
    if (
        vectors is None
        or not _jobs.are_matrices(a)
        or (mode == "r" and a.shape[0] > a.shape[1])
        or _is_in_place(overwrite_a, a)
    ):
        return None
    orders = orders_of(original, a, mode=mode)
    return _jobs.qr(a, vectors, orders, lambda q, r: (r,) if q is None else (q, r))


def _eigh(
    original: Function,
    a: Array,
    b: None = None,
    *,
    lower: bool = True,
    eigvals_only: bool = False,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    type: int = 1,
    check_finite: bool = True,
    subset_by_index: None = None,
    subset_by_value: None = None,
    driver: str | None = None,
) -> Job | None:
    if (
        any(part is not None for part in (b, subset_by_index, subset_by_value))
        or driver not in (None, "evd", "evr")
        or not _jobs.is_square(a)
        or _is_in_place(overwrite_a, a)
    ):
        return None
    order = None if eigvals_only else orders_of(original, a)[0]
    return _jobs.eigh(a, bool(lower), order, _jobs.same, _check(check_finite, a))


def _svd(
    original: Function,
    a: Array,
    full_matrices: bool = True,
    compute_uv: bool = True,
    overwrite_a: bool = False,
    check_finite: bool = True,
    lapack_driver: str = "gesdd",
) -> Job | None:
    if lapack_driver != "gesdd" or not _jobs.are_matrices(a) or _is_in_place(overwrite_a, a):
        return None
    if compute_uv and max(a.shape) * (max if full_matrices else min)(a.shape) >= 2**31:
        return None  # SciPy refuses it.
    vectors = Vectors.none if not compute_uv else Vectors.full if full_matrices else Vectors.thin
    return _jobs.svd(a, vectors, orders_of(original, a)[0], _jobs.same)


def _lstsq(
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
    if driver != "gelsd" or not _jobs.are_matrices(a, given) or len(a) != len(b) or not cutoff < 1:
        return None
    (m, n), (order,) = a.shape, orders_of(original, a, given)
    is_batched = release_of(sys.modules["scipy"]) >= (1, 18)
    if is_batched and (_is_in_place(overwrite_a, a) or _is_in_place(overwrite_b, b)):
        return None

    def finish(x: Array, residuals: Any, rank: int, values: Array) -> object:
        if m <= n or (rank < n and not is_batched):
            residuals = np.empty(0, a.dtype)
        elif is_batched:
            residuals = (residuals if rank == n else residuals * np.nan).astype(a.dtype)
            residuals = residuals.reshape(b.shape[1:])
        elif b.ndim == 1:
            residuals = residuals[0]
        x = _shaped_like(b, x.copy(order))
        return x, residuals, np.int64(rank) if is_batched else rank, values

    return _jobs.least_squares(a, given, cutoff, finish)


def _expm(original: Function, A: Array) -> Job | None:
    if not _jobs.is_square(A) or len(A) == 1 or may_be_banded(A):
        return None
    (order,) = orders_of(original, A)
    result = np.empty(A.shape, A.dtype, order)
    # The exponential of the transpose is the transpose of the exponential.
    a, c = (A.T, result.T) if order_of(A) == "C" else (A, result)
    return Job(Routine.expm, lambda _: result, a, c=c)


# Each function's plan, and the argument whose size tells whether to ask it.
_PLANS: dict[str, tuple[Function, str]] = {
    "solve": (_solve, "a"),
    "inv": (_inv, "a"),
    "cholesky": (_cholesky, "a"),
    "cho_factor": (_cholesky, "a"),
    "cho_solve": (_cho_solve, "b"),
    "lu_factor": (_lu_factor, "a"),
    "lu_solve": (_lu_solve, "b"),
    "solve_triangular": (_solve_triangular, "b"),
    "qr": (_qr, "a"),
    "eigh": (_eigh, "a"),
    "svd": (_svd, "a"),
    "lstsq": (_lstsq, "a"),
    "expm": (_expm, "A"),
}


def _gate_for(name: str, original: Function, lapack: "_native.Library") -> Gate:
    single, weighed = _PLANS[name]
    parameters = single.__code__.co_varnames[1 : single.__code__.co_argcount]

    def plan(*arguments: Any, **named: Any) -> object:
        if not any(map(_stacks.is_stack, (*arguments, *named.values()))):
            return single(original, *arguments, **named)
        given = dict(zip(parameters[: len(arguments)], arguments, strict=True))
        if given.keys() & named.keys():
            return None
        return _scipy_stacks.plan(name, original, single, given | named, lapack)

    return Gate(original, plan, lapack, (parameters.index(weighed), weighed))


def take_over(linalg: ModuleType, replacements: Replacements) -> None:
    if not RELEASES[0] <= release_of(sys.modules["scipy"]) < RELEASES[1]:
        return
    if lapack := library_behind(sys.modules["scipy.linalg._flapack"], "dgetrf"):
        replacements.everywhere([_gate_for(name, getattr(linalg, name), lapack) for name in _PLANS])
