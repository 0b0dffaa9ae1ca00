"""What SciPy's functions do that a stand-in must match."""

import functools
from typing import Any

import numpy as np

from breakeven import _native
from breakeven._gates import Function
from breakeven._jobs import Array, Check, Order, are_finite, order_of


def tiny_square(order: Order) -> Array:
    """Every function takes it, and finds no structure in it."""
    return np.array([[4, 1, 2], [0.5, 5, 1], [1, 0.25, 6]], order=order)


@functools.cache
def example_of(
    original: Function, orders: tuple[Order, ...], beside: object, **options: Any
) -> Any:
    """The original's result for a tiny problem. Its memory order differs between releases."""
    a = tiny_square(orders[0])
    sides = [np.ones((3, 2), order=order) for order in orders[1:]]
    first = a if beside is None else (a, beside)
    return _native.call_unrouted(lambda: original(first, *sides, **options))


def orders_of(
    original: Function, *arrays: Array, beside: object = None, **options: Any
) -> list[Order]:
    """Those of the matrices that the original returns."""
    result = example_of(original, tuple(map(order_of, arrays)), beside, **options)
    parts = result if isinstance(result, tuple) else (result,)
    return [order_of(part) for part in parts if np.ndim(part) == 2]


@functools.cache
def gives_undefined_residuals(lstsq: Function) -> bool:
    """Whether it has NaN for those of a deficient matrix, as the form that takes stacks does."""
    residuals = _native.call_unrouted(lambda: lstsq(np.eye(3, 2) * [1, 0], np.ones(3)))[1]
    return bool(np.size(residuals))


def may_be_banded(a: Array) -> bool:
    """SciPy looks for triangles and bands, whose zeros it keeps exact."""
    return not (a[..., -1, 0].all() and a[..., 0, -1].all())


def may_be_symmetric(a: Array) -> bool:
    """By its corners. SciPy looks for symmetry, and then factors by LDL or Cholesky."""
    below, above = a[..., -1, 0], a[..., 0, -1]
    return bool(np.any((below == above) | (below == above.conjugate())))


def symmetry_of(a: Array) -> tuple[str | None, float | None]:
    """The `assume_a` that SciPy finds for a full matrix, and then a bound on its 1-norm."""
    if may_be_symmetric(a):
        for structure in ("her", "sym")[: 1 + np.iscomplexobj(a)]:
            if (norm := _native.norm_if_mirrored(a, structure == "her")) is not None:
                return structure, norm
    return None, None


def may_be_definite(a: Array) -> bool:
    """By the diagonal, and the minors of order 2 in the first row."""
    row, diagonal = a[0], a.diagonal().real
    if not (np.array_equal(row, a[:, 0].conj()) and (diagonal > 0).all()):
        return False
    return bool((np.abs(row[1:]) < np.sqrt(diagonal[0]) * np.sqrt(diagonal[1:])).all())


def finiteness_check(is_wanted: bool, *arrays: Array) -> Check:
    return functools.partial(are_finite, *arrays) if is_wanted else None


def is_in_place(overwrite: bool, array: Array) -> bool:
    return bool(overwrite) and array.flags.f_contiguous


def shaped_like(b: Array, x: Array) -> Array:
    return x[:, 0].copy() if b.ndim == 1 else x
