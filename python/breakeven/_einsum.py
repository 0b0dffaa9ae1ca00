"""The plan for a plain einsum of two operands that is a product, or a stack of products.

NumPy runs those in a loop of its own, which never reaches a BLAS.
"""

import math
from typing import Any

import numpy as np

from breakeven import _native
from breakeven._gates import Function
from breakeven._jobs import Array

# Thinner products are bound by memory, in NumPy's loop as anywhere.
_LEAST_SIZE = 8
# For these reasons no GPU is in use, and so no bit of the result may change.
_NO_GPU = ("", "no_device", "forced", "turned_off")


def _labels(subscripts: str, a: Array, b: Array) -> list[str] | None:
    """Those of both operands and the result, with digits for the axes of an ellipsis."""
    given, arrow, wanted = subscripts.replace(" ", "").partition("->")
    terms = given.split(",")
    if len(terms) != 2 or max(a.ndim, b.ndim) > 9:
        return None
    counts = [x.ndim - len(term) + 3 if "..." in term else 0 for term, x in zip(terms, (a, b))]
    if not arrow:
        wanted = "..." + "".join(sorted(x for x in given if x.isalpha() and given.count(x) == 1))
    letters = "".join(term.replace("...", "", 1) for term in (*terms, wanted))
    if not (letters.isascii() and letters.isalpha()) or min(counts) < 0:
        return None
    if max(counts) > 0 and "..." not in wanted:
        return None
    return [
        term.replace("...", "987654321"[9 - count :], 1)
        for term, count in zip((*terms, wanted), (*counts, max(counts)))
    ]


def _repeats_memory(x: Array) -> bool:
    """As sliding windows do. A copy of such an array could be of any size."""
    start, end = np.lib.array_utils.byte_bounds(x)
    return x.nbytes > end - start


def _has_gpu(dtype: np.dtype[Any], batch: tuple[int, ...], m: int, n: int, k: int) -> bool:
    """No page of these factors is touched."""
    factors = np.empty((*batch, m, k), dtype), np.empty((*batch, k, n), dtype)
    _, is_on_device, reason, *_ = _native.inquire(lambda: np.matmul(*factors))
    return is_on_device or reason not in _NO_GPU


def plan(original: Function, subscripts: Any, a: Any, b: Any, /) -> Array | None:
    if (
        type(subscripts) is not str
        or not all(type(x) is np.ndarray and x.dtype.char in "fdFD" for x in (a, b))
        or (labels := _labels(subscripts, a, b)) is None
    ):
        return None
    left, right, wanted = labels
    sizes = dict(zip(left + right, a.shape + b.shape, strict=True))
    if (
        any(len(set(term)) != len(term) for term in labels)
        or (a.shape, b.shape) != tuple(tuple(sizes[x] for x in term) for term in (left, right))
        or not set(left) ^ set(right) <= set(wanted) <= set(sizes)
    ):
        return None
    # The result's order in memory follows from the operands', and the product's axes from that.
    example = np.asarray(original(subscripts, *(x[(slice(2),) * x.ndim] for x in (a, b))))
    stored = sorted(wanted, key=lambda x: -example.strides[wanted.index(x)])
    if stored and stored[-1] not in right:
        a, b, left, right = b, a, right, left
    stack = [x for x in stored if x in left and x in right]
    rows, cols = ([x for x in stored if x not in other] for other in (right, left))
    inner = [x for x in left if x not in wanted]
    m, n, k = (math.prod(sizes[x] for x in group) for group in (rows, cols, inner))
    if min(m, n, k) < _LEAST_SIZE or 0 in sizes.values():
        return None
    batch = (math.prod(sizes[x] for x in stack),) if stack else ()
    if _repeats_memory(a) or _repeats_memory(b) or not _has_gpu(example.dtype, batch, m, n, k):
        return None
    first = a.transpose([left.index(x) for x in stack + rows + inner]).reshape(*batch, m, k)
    second = b.transpose([right.index(x) for x in stack + inner + cols]).reshape(*batch, k, n)
    result: Array = np.empty_like(example, shape=[sizes[x] for x in wanted])
    product = result.transpose([wanted.index(x) for x in stack + rows + cols])
    with np.errstate(all="ignore"):
        if product.flags.c_contiguous:
            np.matmul(first, second, out=product.reshape(*batch, m, n))
        else:
            product[...] = np.matmul(first, second).reshape(product.shape)
    return result
