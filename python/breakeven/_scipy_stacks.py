"""SciPy's functions on stacks of matrices.

A batched plan takes the original's result for a tiny stack, and the only options that it
understands. Any other raises TypeError.
"""

import functools
from typing import Any

import numpy as np

from breakeven import _conditioning, _native, _stacks
from breakeven._gates import Function
from breakeven._jobs import Array, as_columns, attempt, order_of
from breakeven._native import Job
from breakeven._scipy_habits import may_be_banded, may_be_symmetric, tiny_square


def _solve(
    example: Any, a: Array, b: Array, assume_a: str | None = None, check_finite: bool = True
) -> Job | None:
    given = as_columns(b)
    if (
        not _stacks.is_batch(a, given)
        # The probes would be most of the work.
        or a.shape[-1] < 4 * _conditioning.PROBES
        or assume_a not in (None, "gen", "general")
        or (assume_a is None and may_be_banded(a))
    ):
        return None
    n, k = given.shape[-2:]
    sides = _stacks.empty((*a.shape[:-1], k + _conditioning.PROBES), a.dtype, "F")

    def fill() -> bool:
        _native.clear(sides.mT.reshape(-1, n))  # Many threads touch fresh pages sooner than one.
        sides[..., :k] = given
        _conditioning.write_probes(_stacks.norms(a), sides[..., k:])
        return True

    def finish(_: Array) -> Array | None:
        if not _conditioning.is_clear_by_probes(a, sides[..., k:]):
            return None
        if b.ndim == 1:
            return sides[..., 0].copy()
        x = _stacks.empty((*a.shape[:-1], k), a.dtype, order_of(example))
        x[...] = sides[..., :k]
        return x

    uses_symmetry = assume_a is None and may_be_symmetric(a)
    return _stacks.solve(a, sides, sides, "F", finish, fill, host_factors_otherwise=uses_symmetry)


def _inv(example: Any, a: Array, check_finite: bool = True) -> Job | None:
    if not _stacks.is_batch(a) or may_be_banded(a) or may_be_symmetric(a):
        return None

    def finish(x: Array) -> Array | None:
        return x if _conditioning.is_clear_by_inverse(a, x, _stacks.norms(a)) else None

    return _stacks.invert(a, order_of(example), finish, from_left=True)


def _cholesky(example: Any, a: Array, lower: bool = False, check_finite: bool = True) -> Job | None:
    return _stacks.cholesky(a, bool(lower), order_of(example)) if _stacks.is_batch(a) else None


def _eigh(
    example: Any,
    a: Array,
    lower: bool = True,
    eigvals_only: bool = False,
    check_finite: bool = True,
) -> Job | None:
    if not _stacks.is_batch(a):
        return None
    return _stacks.eigh(
        a, bool(lower), None if eigvals_only else order_of(example[1]), type(example)
    )


_BATCHED_PLANS: dict[str, Function] = {
    "solve": _solve,
    "inv": _inv,
    "cholesky": _cholesky,
    "eigh": _eigh,
}


def _tiny(name: str, argument: object) -> object:
    """An array of as many dimensions, in the same order. Riccati's weights must be symmetric."""
    if not isinstance(argument, np.ndarray):
        return argument
    if argument.ndim < 2:
        return np.ones(3)
    tiny = _stacks.empty(
        (*(min(size, 2) for size in argument.shape[:-2]), 3, 3), float, order_of(argument)
    )
    tiny[...] = np.eye(3) if name in ("q", "r") else tiny_square("C")
    return tiny


def plan(
    name: str,
    original: Function,
    single: Function,
    arguments: dict[str, Any],
    library: "_native.Library",
) -> object:
    """As a gate's. `single` is the function's plan for one matrix."""
    if any(value for key, value in arguments.items() if key.startswith("overwrite")):
        return None
    # A release that takes no stacks raises here.
    example = _native.call_unrouted(
        lambda: original(**{key: _tiny(key, value) for key, value in arguments.items()})
    )
    is_several = isinstance(example, (tuple, list))
    parts = example if is_several else [example]
    if not all(isinstance(part, np.ndarray) for part in parts):
        return None
    if job := attempt(lambda: _BATCHED_PLANS[name](example, **arguments)):
        return job
    results = _stacks.item_by_item(
        functools.partial(single, original), arguments, library, list(map(order_of, parts))
    )
    return results and (type(example)(results) if is_several else results[0])
