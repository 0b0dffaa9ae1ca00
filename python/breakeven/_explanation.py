"""Where a call would run, without running it."""

import sys
from collections.abc import Callable, Iterable
from typing import Any, Literal, NamedTuple

from breakeven import _native
from breakeven._gates import sentence_for
from breakeven._installation import LIBRARIES, is_installed, left_alone, plans_for


class Explanation(NamedTuple):
    """It prints as a sentence. A call that is not taken over has no routine, side or times."""

    routine: str | None
    side: Literal["cpu", "gpu"] | None
    reason: str
    cpu_seconds: float | None
    gpu_seconds: float | None
    text: str

    def __repr__(self) -> str:
        return self.text


def _name_of(function: object) -> str:
    """The name under which it is taken over. It raises TypeError if it is not one of those."""
    for library in filter(sys.modules.__contains__, LIBRARIES):
        for path, name in plans_for(library).FUNCTIONS.items():
            module, _, attribute = path.rpartition(".")
            if getattr(sys.modules[module], attribute, None) is function:
                return str(name)
    name = getattr(function, "__name__", type(function).__name__)
    raise TypeError(f"{name!r} is not one of the functions that breakeven takes over")


def _require_plain(arguments: Iterable[object]) -> None:
    """Any other object could run code of its own, whose products would be skipped too."""
    numpy = sys.modules["numpy"]
    for argument in arguments:
        if type(argument) is tuple:
            _require_plain(argument)
        elif not (argument is None or numpy.isscalar(argument) or type(argument) is numpy.ndarray):
            raise TypeError(f"explain() takes plain NumPy arrays, not {type(argument).__name__}")


def explain(function: Callable[..., Any], /, *arguments: Any, **named: Any) -> Explanation:
    """Where `function(*arguments, **named)` would run now, and why, without running it.

    The function is one that the package takes over, such as `numpy.matmul` or `scipy.linalg.solve`.
    """
    if not is_installed():
        raise RuntimeError("explain() needs breakeven to be on: call breakeven.install() first")
    name = _name_of(function)
    for part, cause in left_alone().items():
        if f"{name}.".startswith(f"{part}."):
            return Explanation(None, None, "not_taken_over", None, None, sentence_for(part, cause))
    _require_plain((*arguments, *named.values()))
    routine = ""
    is_product = function.__name__ == "matmul"
    if is_product and (len(arguments) != 2 or named):
        raise TypeError("explain() takes the two factors of a product, and nothing else")
    # A product of any other type would run.
    if not is_product or sys.modules["numpy"].result_type(*arguments).char in "fdFD":
        routine, is_on_device, reason, cpu, gpu, sentence = _native.inquire(
            lambda: function(*arguments, **named)
        )
    if not routine:
        text = (
            f"{function.__name__}: not taken over, for its size, type or options. "
            "The library's own function runs, and the calls that it makes are routed."
        )
        return Explanation(None, None, "not_taken_over", None, None, text)
    return Explanation(
        routine,
        "gpu" if is_on_device else "cpu",
        reason,
        cpu if cpu >= 0 else None,
        gpu if gpu >= 0 else None,
        f"{function.__name__}, as {routine}, would run on the {sentence}",
    )
