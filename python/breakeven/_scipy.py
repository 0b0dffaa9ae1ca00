"""Takes over SciPy's functions whole, since each scans and copies its arguments before LAPACK.

A plan has its function's parameters, so a call with any other goes to the original. So does one
that lets SciPy work in the argument's own memory, since it then makes no copy.
"""

import functools
import inspect
import math
import sys
from types import ModuleType
from typing import Any

import numpy as np

from breakeven import _conditioning, _jobs, _native, _numpy, _scipy_stacks, _stacks
from breakeven import _scipy_decompositions as decompositions
from breakeven import _scipy_functions as functions
from breakeven._gates import Function, Takeovers, library_behind, take_over_planned
from breakeven._jobs import Array, Check, Order, order_of
from breakeven._native import Job, Routine, Transpose
from breakeven._scipy_habits import (
    example_of,
    finiteness_check,
    is_in_place,
    may_be_banded,
    may_be_definite,
    orders_of,
    shaped_like,
    symmetry_of,
)

_TRANSPOSES = {0: Transpose.none, 1: Transpose.transpose, 2: Transpose.adjoint}


_SOLVERS: dict[str | None, Routine] = {
    None: Routine.solve_lu,
    **dict.fromkeys(("gen", "general"), Routine.solve_lu),
    **dict.fromkeys(("pos", "positive definite"), Routine.solve_cholesky),
    **dict.fromkeys(("sym", "symmetric"), Routine.solve_symmetric),
    **dict.fromkeys(("her", "hermitian"), Routine.solve_hermitian),
}


def _system(a: Array, assume_a: str | None, lower: bool) -> tuple[Routine, Array, bool]:
    """The routine, its matrix and its `lower`. It raises for a structure that has no routine."""
    routine = _SOLVERS[assume_a]
    if routine is Routine.solve_hermitian and a.dtype.kind == "f":
        routine = Routine.solve_symmetric
    if routine is Routine.solve_symmetric and order_of(a) == "C":
        return routine, a.T, not lower
    return routine, a, bool(lower)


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
    given = _jobs.as_columns(b)
    if (
        not _jobs.is_system(a, given)
        or (assume_a is None and may_be_banded(a))
        or is_in_place(overwrite_a, a)
        or (transposed and (_SOLVERS[assume_a] is not Routine.solve_lu or a.dtype.kind == "c"))
    ):
        return None
    structure, known_norm = symmetry_of(a) if assume_a is None else (assume_a, None)
    routine, matrix, lower = _system(a, structure, lower)
    is_triangle = routine is not Routine.solve_lu
    (n, k), (order,) = given.shape, orders_of(original, a, given, assume_a=assume_a or "gen")
    sides = np.empty((n, k + _conditioning.PROBES), a.dtype, "F")

    def prepare() -> bool:
        _native.copy(given, sides[:, :k])
        norm = known_norm or _conditioning.norm_bound(a, is_triangle)
        _conditioning.write_probes(norm, sides[:, k:])
        return math.isfinite(norm)

    def finish(_: int) -> Array | None:
        if not _conditioning.is_clear_by_probes(a, sides[:, k:]):
            return None
        x = given if is_in_place(overwrite_b, b) else np.empty(given.shape, a.dtype, order)
        _native.copy(sides[:, :k], x)
        return b if x is given else shaped_like(b, x)

    op, count = _TRANSPOSES[bool(transposed) and not is_triangle], sides.shape[1]
    return Job(
        routine, finish, matrix, sides, sides, k=count, lower=lower, transpose=op, prepare=prepare
    )


def _inv(
    original: Function,
    a: Array,
    overwrite_a: bool = False,
    check_finite: bool = True,
    **structure: Any,
) -> Job | None:
    """Older releases take no `structure`, and their example raises."""
    assume_a = structure.get("assume_a")
    if not _jobs.is_square(a) or (not assume_a and may_be_banded(a)) or is_in_place(overwrite_a, a):
        return None
    (order,) = orders_of(original, a, **structure)
    found, norm = symmetry_of(a) if assume_a is None else (assume_a, None)
    if assume_a is None and found == "her" and may_be_definite(a):
        found = "pos"
    routine, matrix, lower = _system(a, found, structure.get("lower", False))
    is_triangle = routine is not Routine.solve_lu

    def finish(x: Array) -> Array | None:
        if is_triangle:
            # SciPy's inverse has the symmetry exactly. One from LU has a small residual on only one
            # side, and keeps that only if it is symmetric to within rounding already.
            change = _native.average_with_mirror(x, routine is not Routine.solve_symmetric)
            if routine is not Routine.solve_cholesky and change > 4 * len(a) * np.finfo(a.dtype).eps:
                return None
        bound = norm or _conditioning.norm_bound(a, is_triangle)
        return x if _conditioning.is_clear_by_inverse(a, x, bound) else None

    return _jobs.invert(matrix, order, finish, routine, lower, from_left=not is_triangle)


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

    return _jobs.cholesky(a, bool(lower), order, finish, finiteness_check(check_finite, a))


def _lu_factor(
    original: Function, a: Array, overwrite_a: bool = False, check_finite: bool = True
) -> Job | None:
    if not _jobs.are_matrices(a) or is_in_place(overwrite_a, a):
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

    # For a few columns, SciPy spends longer on a scan, or on a copy in Fortran's order, than on the
    # routine. The copy reads, clears fresh pages and writes. A triangle is only transposed.
    is_copied = routine != Routine.trtrs and not a.flags.f_contiguous
    options["detour_bytes"] = a.nbytes * (3 * is_copied + (check is not None))
    return Job(routine, lambda _: shaped_like(b, x), a, x, k=x.shape[1], prepare=prepare, **options)


def _cho_solve(
    original: Function,
    c_and_lower: tuple[Array, bool],
    b: Array,
    overwrite_b: bool = False,
    check_finite: bool = True,
) -> Job | None:
    (c, lower), given = c_and_lower, _jobs.as_columns(b)
    if not _jobs.is_system(c, given) or is_in_place(overwrite_b, b):
        return None
    (order,) = orders_of(original, c, given, beside=True)
    return _substitute(
        Routine.potrs, c, b, order, finiteness_check(check_finite, c, given), lower=bool(lower)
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
    if not _jobs.is_system(lu, given) or is_in_place(overwrite_b, b):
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
    if not _jobs.is_system(a, given) or is_in_place(overwrite_b, b):
        return None
    (order,) = orders_of(original, a, given)
    return _substitute(
        Routine.trtrs,
        a,
        b,
        order,
        finiteness_check(check_finite, a, given),
        lower=bool(lower),
        transpose=_TRANSPOSES[("N", "T", "C").index(trans) if isinstance(trans, str) else trans],
        unit_diagonal=bool(unit_diagonal),
    )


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
    "qr": (decompositions.qr, "a"),
    "eigh": (decompositions.eigh, "a"),
    "eig": (decompositions.eig, "a"),
    "eigvals": (decompositions.eigvals, "a"),
    "svd": (decompositions.svd, "a"),
    "lstsq": (decompositions.lstsq, "a"),
    "expm": (functions.expm, "A"),
}

# The same for those that gain from a far smaller order, and whose items often go back.
_ITERATED_PLANS: dict[str, tuple[Function, str]] = {
    "sqrtm": (functions.sqrtm, "A"),
    "logm": (functions.logm, "A"),
    "polar": (functions.polar, "a"),
    "solve_sylvester": (functions.solve_sylvester, "q"),
    "solve_continuous_lyapunov": (functions.solve_continuous_lyapunov, "a"),
    "solve_discrete_lyapunov": (functions.solve_discrete_lyapunov, "a"),
    "solve_continuous_are": (functions.solve_continuous_are, "a"),
    "solve_discrete_are": (functions.solve_discrete_are, "a"),
}
_ITERATED_DISCOUNT = 16

FUNCTIONS = {f"scipy.linalg.{name}": f"scipy.linalg.{name}" for name in _PLANS | _ITERATED_PLANS}


def _with_stacks(name: str, single: Function, lapack: "_native.Library") -> Function:
    _, *known = inspect.signature(single).parameters.values()
    parameters = [x.name for x in known if x.kind is x.POSITIONAL_OR_KEYWORD]

    @functools.wraps(single)
    def plan(original: Function, /, *arguments: Any, **named: Any) -> object:
        if not any(map(_stacks.is_stack, (*arguments, *named.values()))):
            return single(original, *arguments, **named)
        given = dict(zip(parameters[: len(arguments)], arguments, strict=True))
        if given.keys() & named.keys():
            return None
        return _scipy_stacks.plan(name, original, single, given | named, lapack)

    return plan


def take_over(linalg: ModuleType, takeovers: Takeovers) -> None:
    _numpy.require_familiar()
    lapack = library_behind(sys.modules["scipy.linalg._flapack"], "dgetrf")
    for name, (plan, weighed) in (_PLANS | _ITERATED_PLANS).items():
        if plan is functions.polar:
            plan = functools.partial(plan, lapack)
        else:
            plan = _with_stacks(name, plan, lapack)
        is_iterated = name in _ITERATED_PLANS
        discount = _ITERATED_DISCOUNT if is_iterated else 1
        step = functools.partial(
            take_over_planned, takeovers, linalg, name, plan, lapack, weighed, discount, is_iterated
        )
        takeovers.attempt(f"scipy.linalg.{name}", step)
