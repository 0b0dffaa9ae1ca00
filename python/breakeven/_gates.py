"""Puts gates in the place of a library's functions, and takes them out again."""

import contextlib
import functools
import os
import re
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

from breakeven import _native

Function = Callable[..., Any]
Plan = Callable[..., object]


def release_of(module: ModuleType) -> tuple[int, ...]:
    """Its major and minor number."""
    return tuple(map(int, re.findall(r"\d+", module.__version__)[:2]))


def library_behind(module: ModuleType, routine: str) -> "_native.Library | None":
    return _native.library_behind(os.fsencode(module.__file__ or ""), routine)


class Gate(_native.Gate):
    """It passes for the original, as a key too: other array types list NumPy's functions."""

    __wrapped__: Function
    __qualname__: str

    def __init__(
        self,
        original: Function,
        plan: Plan,
        library: "_native.Library",
        weighed: tuple[int, str] = (0, "a"),
    ) -> None:
        super().__init__(original, plan, weighed, sys.modules["numpy"].ndarray, library)
        functools.update_wrapper(self, original, updated=())

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__wrapped__, name)

    def __eq__(self, other: object) -> bool:
        return other is self or other is self.__wrapped__

    def __hash__(self) -> int:
        return hash(self.__wrapped__)

    def __repr__(self) -> str:
        return repr(self.__wrapped__)

    def __reduce__(self) -> str:
        return self.__qualname__


def _exchange_everywhere(pairs: list[tuple[Any, Any]]) -> None:
    """Modules that have imported a function by name hold references of their own."""
    successors = {id(old): new for old, new in pairs}
    for module in list(sys.modules.values()):
        # Asking a lazy module for anything would load it.
        if issubclass(type(module), ModuleType):
            names = ModuleType.__getattribute__(module, "__dict__")
            if not successors.keys().isdisjoint(map(id, list(names.values()))):
                for name, value in list(names.items()):
                    if id(value) in successors:
                        names[name] = successors[id(value)]


class Replacements:
    def __init__(self) -> None:
        self._undoing = contextlib.ExitStack()

    def everywhere(self, gates: list[Gate]) -> None:
        self._undoing.callback(_exchange_everywhere, [(gate, gate.__wrapped__) for gate in gates])
        _exchange_everywhere([(gate.__wrapped__, gate) for gate in gates])

    def attribute(self, module: ModuleType, name: str, value: object) -> None:
        self._undoing.callback(setattr, module, name, getattr(module, name))
        setattr(module, name, value)

    def undo(self) -> None:
        self._undoing.close()
