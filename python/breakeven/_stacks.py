"""Stacks of matrices: many small ones as one batched call, and large ones item by item."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from breakeven import _jobs, _native
from breakeven._jobs import Array, Check, Finish, Order
from breakeven._native import Job, Routine, Transpose, Vectors

# Batched kernels give an item to each multiprocessor, and gain nothing on fewer or larger ones.
LEAST_ITEMS = 16
MOST_ITEM_BYTES = 2 << 20

_STORED: dict[Order, Transpose] = {"C": Transpose.transpose, "F": Transpose.none}


def is_stack(array: object) -> bool:
    return type(array) is np.ndarray and array.ndim > 2 and array.size > 0


def _first_item(stack: Array) -> Array:
    item: Array = stack[(0,) * (stack.ndim - 2)]
    return item


def is_in_order(array: Any) -> bool:
    """Whether its items follow each other as a C-ordered array's do."""
    steps = [abs(step) for step, size in zip(array.strides[:-2], array.shape) if size > 1 and step]
    return steps == sorted(steps, reverse=True)


def is_batch(a: Any, *sides: Any) -> bool:
    """Whether `a` has many small squares, and any `sides` a matrix for each, or for all."""
    if not is_stack(a) or math.prod(a.shape[:-2]) < LEAST_ITEMS:
        return False
    if not all(type(b) is np.ndarray and b.ndim >= 2 and b.size > 0 for b in sides):
        return False
    return all(
        x.dtype == a.dtype
        and x.dtype in map(np.dtype, "fdFD")
        and x.shape[-2] == a.shape[-1]
        and x.shape[:-2] in (a.shape[:-2], ())
        and _first_item(x).nbytes <= MOST_ITEM_BYTES
        for x in (a, *sides)
    )


def empty(shape: tuple[int, ...], dtype: Any, order: Order) -> Array:
    """`order` is that of each matrix."""
    if order == "C":
        return np.empty(shape, dtype)
    return np.empty((*shape[:-2], shape[-1], shape[-2]), dtype).mT


def _columns(stack: Array, order: Order) -> Array | None:
    """A view with a column for each item, if the items are contiguous in this order."""
    items = stack if order == "C" else stack.mT
    if not _first_item(items).flags.c_contiguous:
        return None
    rows = _jobs.attempt(lambda: items.reshape(-1, items.shape[-2] * items.shape[-1], copy=False))
    return rows.T if rows is not None and _native.is_matrix(rows.T) else None


def _job(
    routine: Routine,
    a: Array,
    b: Array | None,
    result: Array | None,
    order: Order,
    finish: Callable[[], object],
    check: Check,
    **options: Any,
) -> Job | None:
    """The input that has the result's shape is copied there, if it cannot be read in place."""
    c = None if result is None else _columns(result, order)
    squares, a_order = _columns(a, _jobs.order_of(a)), _jobs.order_of(a)
    sides = None if b is None or b.ndim < a.ndim else _columns(b, order)
    copied = None
    if b is not None and sides is None:
        copied, sides = b, c
    elif b is None and squares is None:
        copied, squares, a_order = a, c, order
    if squares is None:
        return None

    def prepare() -> bool:
        if copied is not None and result is not None:
            result[...] = copied
        return _jobs.passes(check)

    return Job(
        routine,
        lambda _: finish(),
        squares,
        sides,
        c,
        item_order=a.shape[-1],
        transpose=_STORED[a_order],
        transpose_others=_STORED[order],
        prepare=prepare,
        **options,
    )


def solve(
    a: Array, b: Array, x: Array, order: Order, finish: Finish, check: Check = None, **options: Any
) -> Job | None:
    """`x` has the `order`, and may be `b`."""
    k = x.shape[-1]
    return _job(Routine.solve_batched, a, b, x, order, lambda: finish(x), check, k=k, **options)


def invert(a: Array, order: Order, finish: Finish, from_left: bool = False) -> Job | None:
    """As _jobs.invert(). A batch can solve from the left only by factoring the transposes."""
    x = empty(a.shape, a.dtype, order)
    given, found = (a.mT, x.mT) if from_left else (a, x)
    return _job(
        Routine.invert_batched,
        given,
        None,
        found,
        _jobs.order_of(found),
        lambda: finish(x),
        None,
        host_factors_otherwise=from_left,
    )


def cholesky(a: Array, lower: bool, order: Order) -> Job | None:
    factor = empty(a.shape, a.dtype, order)
    return _job(Routine.cholesky_batched, a, None, factor, order, lambda: factor, None, lower=lower)


def eigh(a: Array, lower: bool, order: Order | None, finish: Finish = _jobs.same) -> Job | None:
    """With no `order` for the vectors, there are none."""
    values = np.empty(a.shape[:-1], a.real.dtype)
    vectors = None if order is None else empty(a.shape, a.dtype, order)
    return _job(
        Routine.eigh_batched,
        a,
        None,
        vectors,
        order or "C",
        lambda: values if vectors is None else finish((values, vectors)),
        None,
        values=values.reshape(-1, a.shape[-1]).T,
        lower=lower,
        vectors=Vectors.none if vectors is None else Vectors.thin,
        settle=_jobs.settle_eigenvectors,
    )


def norms(stack: Array) -> Array:
    """A bound on both the 1-norm and the infinity norm of each item."""
    items = stack if _jobs.order_of(stack) == "C" else stack.mT
    listed = _jobs.attempt(lambda: items.reshape(-1, *items.shape[-2:], copy=False))
    if listed is None:
        return np.array([norms(part) for part in stack])
    bounds = np.empty(len(listed))
    _native.item_norms(listed, bounds)
    return bounds.reshape(stack.shape[:-2])


def item_by_item(
    plan: Callable[..., Job | None],
    arguments: dict[str, Any],
    library: "_native.Library",
    orders: list[Order] | None = None,
) -> list[Array] | None:
    """Each of the plan's results as a stack, or None unless the device has run every item.

    Arguments that are not stacks serve all items. `orders` are those of the results, by default C.
    """
    stacks = {name: value for name, value in arguments.items() if is_stack(value)}
    (count,) = {stack.shape[:-2] for stack in stacks.values()}
    if all(_first_item(stack).size < _native.least_size() for stack in stacks.values()):
        return None

    def job_for(index: tuple[int, ...]) -> _native.Job | None:
        return plan(**arguments | {name: stack[index] for name, stack in stacks.items()})

    results: list[Array] = []
    for index in np.ndindex(count):
        job = job_for(index)
        done = job and _native.run_on_device(job, library, not results)
        # An item that has no plan would waste all that came before it.
        if done is None or not (results or all(map(job_for, np.ndindex(count)))):
            return None
        parts = [np.asarray(part) for part in (done if isinstance(done, tuple) else (done,))]
        results = results or [
            empty(count + part.shape, part.dtype, orders[i] if orders and part.ndim == 2 else "C")
            for i, part in enumerate(parts)
        ]
        for result, part in zip(results, parts, strict=True):
            if _jobs.are_matrices(part):
                _native.copy(part, result[index])
            else:
                result[index] = part
    return results
