"""Turns the package on and off, and sets its mode."""

import contextlib
import importlib
import os
import threading
from collections.abc import Iterator
from types import ModuleType
from typing import Literal

from breakeven import _native
from breakeven._command import WORKERS_VARIABLE
from breakeven._gates import Takeovers
from breakeven._imports import ImportWatch

# Each with our module for it.
LIBRARIES = {"numpy": "_numpy", "scipy.linalg": "_scipy", "scipy.spatial.distance": "_distances"}

_MODES = ("auto", "cpu", "gpu")
_AS_CONFIGURED = len(_MODES)
_OFF = _AS_CONFIGURED + 1


def _exchange_mode(number: int) -> int:
    configured = os.environ.get("BREAKEVEN_MODE", "").strip().lower()
    _native.take_over_every_size((*_MODES, configured, "cpu")[number] == "gpu")
    return _native.exchange_mode(number)


class _Modes:
    """The `with` blocks of several threads may end in any order. The latest that is open counts."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._blocks: dict[object, int] = {}
        self._outside = _AS_CONFIGURED
        os.register_at_fork(after_in_child=lambda: setattr(self, "_lock", threading.RLock()))

    def exchange(self, number: int) -> int:
        """Sets the mode that holds outside every block, and returns the one before."""
        with self._lock:
            if not self._blocks:
                return _exchange_mode(number)
            self._outside, before = number, self._outside
            return before

    @contextlib.contextmanager
    def block(self, number: int) -> Iterator[None]:
        key = object()
        with self._lock:
            before = _exchange_mode(number)
            self._outside = self._outside if self._blocks else before
            self._blocks[key] = number
        try:
            yield
        finally:
            with self._lock:
                del self._blocks[key]
                _exchange_mode(next(reversed(self._blocks.values()), self._outside))


_modes = _Modes()


def plans_for(library: str) -> ModuleType:
    """Our module for one of LIBRARIES, which imports NumPy."""
    return importlib.import_module(f"breakeven.{LIBRARIES[library]}")


class _Installation:
    def __init__(self) -> None:
        self._lock = threading.RLock()
        self.is_on = False
        self._mode_while_on: int | None = None
        self.takeovers = Takeovers()
        self._watch = ImportWatch(dict.fromkeys(LIBRARIES, self._take_over))

    def _take_over(self, module: ModuleType) -> None:
        plans = plans_for(module.__name__)
        self.takeovers.attempt(module.__name__, lambda: plans.take_over(module, self.takeovers))

    def turn_on(self) -> None:
        with self._lock:
            if self.is_on:
                return
            os.environ[WORKERS_VARIABLE] = "1"
            _native.interpose()
            before = _modes.exchange(_AS_CONFIGURED)
            _modes.exchange(before if self._mode_while_on is None else self._mode_while_on)
            self.is_on = True
            self._watch.start()

    def turn_off(self) -> None:
        with self._lock:
            if not self.is_on:
                return
            self.is_on = False
            self._watch.stop()
            self.takeovers.undo()
            _native.close_pool()
            self._mode_while_on = _modes.exchange(_OFF)
            os.environ.pop(WORKERS_VARIABLE, None)


_installation = _Installation()


def is_installed() -> bool:
    return _installation.is_on


def left_alone() -> dict[str, str]:
    """As Takeovers'."""
    return dict(_installation.takeovers.left_alone)


def install() -> None:
    """Routes linear algebra from now on, in this process and in the workers that it starts.

    It may come before or after NumPy and SciPy are imported, and more than once.
    """
    _installation.turn_on()


def uninstall() -> None:
    """Gives NumPy and SciPy their own functions back, and leaves every call on the CPU."""
    _installation.turn_off()


@contextlib.contextmanager
def mode(name: Literal["auto", "cpu", "gpu"]) -> Iterator[None]:
    """Overrides BREAKEVEN_MODE for a `with` block, on every thread of this process."""
    word = name.strip().lower() if isinstance(name, str) else None
    if word is None or word not in _MODES:
        raise ValueError(f"the mode is {name!r}, not 'auto', 'cpu' or 'gpu'")
    with _modes.block(_MODES.index(word)):
        yield
