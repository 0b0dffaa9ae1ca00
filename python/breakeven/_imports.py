"""Acts on a module when it has been imported, without importing it."""

import importlib.util
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

Action = Callable[[ModuleType], None]


class _Loader:
    """Stands in for a module's loader, until that has run it."""

    def __init__(self, spec: ModuleSpec, action: Action) -> None:
        self._spec = spec
        self._loader: Any = spec.loader
        self._action = action

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        module.__loader__ = self._spec.loader = self._loader
        self._loader.exec_module(module)
        self._action(module)


class ImportWatch:
    def __init__(self, actions: dict[str, Action]) -> None:
        self._actions = actions
        self._finding: set[str] = set()

    def start(self) -> None:
        sys.meta_path.insert(0, self)
        for name, action in self._actions.items():
            if (module := sys.modules.get(name)) is not None:
                action(module)

    def stop(self) -> None:
        sys.meta_path[:] = [finder for finder in sys.meta_path if finder is not self]

    def find_spec(self, name: str, _path: object, _target: object = None, /) -> ModuleSpec | None:
        if name not in self._actions or name in self._finding:
            return None
        self._finding.add(name)
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self._finding.remove(name)
        if spec is not None and spec.loader is not None:
            spec.loader = _Loader(spec, self._actions[name])  # type: ignore[assignment]
        return spec
