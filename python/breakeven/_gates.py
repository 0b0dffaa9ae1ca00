"""Puts gates in front of a library's functions, takes them out again, and notes what is left."""

import contextlib
import functools
import inspect
import os
import sys
from collections.abc import Callable
from types import CodeType, FunctionType, ModuleType
from typing import Any

from breakeven import _native
from breakeven._command import tell_summary

Function = Callable[..., Any]
Plan = Callable[..., object]

# Python passes over the frames of a file with these words in its name when it finds the line that a
# warning is about. So the library's warnings still name the program's.
_HIDDEN_FILE = "<breakeven's gate, hidden from warnings like importlib._bootstrap>"


class Unfamiliar(Exception):
    """A library lacks a hook that we know, or has changed it. The message says how."""


def library_behind(module: ModuleType, routine: str) -> "_native.Library":
    library = _native.library_behind(os.fsencode(module.__file__ or ""), routine)
    if library is None:
        raise Unfamiliar(f"{module.__name__} does not get {routine} from a shared library")
    return library


def gate(
    original: Function,
    plan: Plan,
    library: "_native.Library",
    weighed: tuple[int, str] = (0, "a"),
    discount: int = 1,
) -> _native.Gate:
    return _native.Gate(original, plan, weighed, sys.modules["numpy"].ndarray, library, discount)


def fitted(plan: Plan, known: list[inspect.Parameter], function: Function) -> Plan:
    """A plan that has the `known` parameters, made to take the function's own defaults.

    The function may have more, since a call that names one of those is left to it.
    """
    signature = inspect.signature(function)
    found = signature.parameters
    in_order = [x.name for x in known if x.kind is x.POSITIONAL_OR_KEYWORD]
    named = [x for x in known if x.kind is not x.VAR_KEYWORD]
    if list(found)[: len(in_order)] != in_order or not all(
        x.name in found and (found[x.name].default is x.empty) == (x.default is x.empty)
        for x in named
    ):
        raise Unfamiliar(f"its parameters have changed to {signature}")
    changed = {x.name: found[x.name].default for x in named if found[x.name].default != x.default}

    def with_defaults(*arguments: Any, **keywords: Any) -> object:
        given = in_order[: len(arguments)]
        defaults = {name: value for name, value in changed.items() if name not in given}
        return plan(*arguments, **defaults | keywords)

    return with_defaults if changed else plan


def _copy_of(function: FunctionType) -> FunctionType:
    code, names = function.__code__, function.__globals__
    copy = FunctionType(code, names, function.__name__, function.__defaults__, function.__closure__)
    copy.__kwdefaults__ = function.__kwdefaults__
    copy.__qualname__ = function.__qualname__
    return copy


def _code_that_calls(target: Function, like: CodeType) -> CodeType:
    """A function's new code must have as many free variables as its old, though it uses none."""
    cells = ", ".join(like.co_freevars)
    source = (
        f"def outer({cells}):\n"
        "    def inner(*_arguments, **_named):\n"
        "        _target = 'target'\n"
        "        return _target(*_arguments, **_named)\n"
        f"        [{cells}]\n"
        "    return inner\n"
    )
    names: dict[str, Any] = {}
    exec(compile(source, _HIDDEN_FILE, "exec"), names)
    code: CodeType = names["outer"](*like.co_freevars).__code__
    constants = tuple(target if x == "target" else x for x in code.co_consts)
    return code.replace(co_name=like.co_name, co_consts=constants)


class Takeovers:
    """`left_alone` maps each library or function that was not understood to the cause."""

    def __init__(self) -> None:
        self.left_alone: dict[str, str] = {}
        self._undoing = contextlib.ExitStack()

    def attempt(self, name: str, take_over: Callable[[], object]) -> bool:
        """Returns whether it succeeded. A program's import must not fail for our sake."""
        try:
            take_over()
        except Exception as error:
            if not _native.is_own_error(error):
                raise
            is_worded = isinstance(error, Unfamiliar)
            self.left_alone[name] = str(error) if is_worded else f"{type(error).__name__}: {error}"
            tell_summary(sentence_for(name, self.left_alone[name]))
            return False
        return True

    def function(self, function: object, gate_for: Callable[[Function], Function]) -> None:
        """Changes it in place, so every reference to it, and whatever is keyed by it, stays good.

        `gate_for` gets a function that does what it did.
        """
        if not isinstance(function, FunctionType):
            raise Unfamiliar("it is not written in Python")
        if function.__globals__["__name__"].partition(".")[0] not in ("numpy", "scipy"):
            raise Unfamiliar("the program has replaced it")
        original = _copy_of(function)
        code = _code_that_calls(gate_for(original), function.__code__)
        if "__wrapped__" not in vars(function):
            # These are where `inspect` and `help` look first.
            self.attribute(function, "__signature__", inspect.signature(function))
            self.attribute(function, "__wrapped__", original)
        self.attribute(function, "__code__", code)

    def attribute(self, owner: object, name: str, value: object) -> None:
        if hasattr(owner, name):
            self._undoing.callback(setattr, owner, name, getattr(owner, name))
        else:
            self._undoing.callback(delattr, owner, name)
        setattr(owner, name, value)

    def undo(self) -> None:
        self._undoing.close()
        self.left_alone.clear()


def take_over_planned(
    takeovers: Takeovers,
    module: ModuleType,
    name: str,
    plan: Plan,
    library: "_native.Library",
    weighed: str,
    discount: int = 1,
    is_for_items: bool = False,
) -> None:
    """The signature of `plan` has the original, and then the function's own parameters.

    If it `is_for_items`, the gate goes inside any wrapper that loops over a stack.
    """
    function = inspect.unwrap(getattr(module, name)) if is_for_items else getattr(module, name)
    _, *known = inspect.signature(plan).parameters.values()
    place = [x.name for x in known].index(weighed)

    def gate_for(original: Function) -> Function:
        own_plan = fitted(functools.partial(plan, original), known, function)
        return gate(original, own_plan, library, (place, weighed), discount)

    takeovers.function(function, gate_for)


def sentence_for(name: str, cause: str) -> str:
    return f"{name} is not taken over, so only its BLAS and LAPACK calls are routed: {cause}."
