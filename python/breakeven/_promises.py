"""The promise that an array will not change, for where the kernel cannot watch it."""

import contextlib
import ctypes
import os
import threading
from collections import Counter
from collections.abc import Iterator
from typing import Any

from breakeven._inspection import call_dropin

_lock = threading.Lock()
# By id, the arrays that have been made read-only, and the number of open blocks for each.
_frozen: dict[int, Any] = {}
_blocks: Counter[int] = Counter()


def _thaw() -> None:
    """NumPy keeps a view read-only while its base is, so such a view waits for a later turn."""
    for key, array in sorted(_frozen.items(), key=lambda entry: entry[1].base is not None):
        if key not in _blocks:
            with contextlib.suppress(ValueError):
                array.flags.writeable = True
                del _frozen[key]


@contextlib.contextmanager
def _read_only(array: Any) -> Iterator[None]:
    with _lock:
        _blocks[id(array)] += 1
        if array.flags.writeable:
            array.flags.writeable = False
            _frozen[id(array)] = array
    try:
        yield
    finally:
        with _lock:
            _blocks[id(array)] -= 1
            if _blocks[id(array)] == 0:
                del _blocks[id(array)]
            _thaw()


@contextlib.contextmanager
def _promised(array: Any) -> Iterator[None]:
    memory = ctypes.c_void_p(array.ctypes.data), ctypes.c_size_t(array.nbytes)
    process = os.getpid()
    call_dropin("breakeven_begin_resident", *memory)
    try:
        yield
    finally:
        if os.getpid() == process:
            call_dropin("breakeven_end_resident", *memory)


@contextlib.contextmanager
def resident(*arrays: Any) -> Iterator[None]:
    """Promises that these NumPy arrays will not change within a `with` block.

    They may then stay on the GPU between calls. Each is read-only for the block, and so is every
    view that is taken of it there. A write through an older view breaks the promise.
    """
    import numpy

    for array in arrays:
        if not isinstance(array, numpy.ndarray):
            raise TypeError(f"resident() takes NumPy arrays, not {type(array).__name__}")
        if not array.flags.forc:
            raise ValueError(
                "resident() needs an array with no gaps; give it the one that this is a view of"
            )
    with contextlib.ExitStack() as stack:
        for array in arrays:
            stack.enter_context(_read_only(array))
            stack.enter_context(_promised(array))
        yield
