"""The calibration report, and where this process's calls have run."""

import contextlib
import ctypes
import importlib
import re
from typing import Any

from breakeven import _native
from breakeven._gates import sentence_for
from breakeven._installation import left_alone


def call_dropin(function: str, *arguments: object) -> int:
    """Calls one of dropin.h's functions, and raises its error."""
    dropin = ctypes.CDLL(None, handle=_native.open_dropin())
    result: int = dropin[function](*arguments)
    if result < 0:
        dropin.breakeven_last_error.restype = ctypes.c_char_p
        raise RuntimeError(dropin.breakeven_last_error().decode(errors="replace"))
    return result


def _text_from(function: str, *arguments: int) -> str:
    """Calls one of those that fill a buffer."""
    size = 1 << 12
    while True:
        buffer = ctypes.create_string_buffer(size)
        length = call_dropin(function, *arguments, buffer, ctypes.c_size_t(size))
        if length < size:
            return buffer.value.decode(errors="replace")
        size = 2 * length


def _json_from(function: str, *arguments: int) -> Any:
    import json  # Every worker imports this module, and few ask.

    return json.loads(_text_from(function, *arguments))


def _lines_for(causes: dict[str, str]) -> str:
    return "".join(f"{sentence_for(*entry)}\n" for entry in causes.items())


class Report:
    """It shows as text, or as a page. `data` is `breakeven report --json`, for each BLAS.

    `left_alone` maps each library or function that the package does not understand to the cause.
    """

    def __init__(self, text: str, data: dict[str, Any], page: str) -> None:
        self._text = text
        self.left_alone = left_alone()
        self._advice = _advice_for(text) + _lines_for(self.left_alone)
        self._page = page
        self.data = data

    def __repr__(self) -> str:
        return (self._text + self._advice).rstrip()

    def _repr_html_(self) -> str | None:
        from breakeven import _markup

        return _markup.framed(self._page, self._advice) if self._page else None


def _advice_for(text: str) -> str:
    """The text names the release of CUDA that was tried. Any driver that we support serves 12."""
    missing = re.search(r"lib(cublasLt|cublas|nvJitLink|cusolver|cusparse)\.so", text)
    (release, *_) = (*re.findall(r"back end for CUDA (\d+)", text), "12")
    return f"To use the GPU: pip install 'breakeven[cu{release}]'\n" if missing else ""


def report() -> Report:
    """What is known of each BLAS that is in use, and of the GPU, which it starts.

    If a library that the GPU needs is missing, it says what to install. It measures nothing.
    """
    with contextlib.suppress(ImportError):
        importlib.import_module("numpy")  # So that there is a BLAS to report on.
    _native.start_device()
    return Report(
        _text_from("breakeven_get_report", 0),
        _json_from("breakeven_get_report", 1),
        _native.page().decode(errors="replace"),
    )


class Summary:
    """Calls and their times by routine and side. One minus an earlier one is what came between.

    `routines` maps each name to its fields in `breakeven_get_statistics_json`, and `reasons` each
    reason for staying on the CPU to its seconds. Calls too small to be weighed are left out.
    """

    def __init__(self, routines: dict[str, dict[str, float]], reasons: dict[str, float]) -> None:
        self.routines = routines
        self.reasons = reasons
        self._remarks = _lines_for(left_alone())

    def __sub__(self, earlier: "Summary") -> "Summary":
        def since(now: dict[str, float], then: dict[str, float]) -> dict[str, float]:
            return {key: value - then.get(key, 0) for key, value in now.items()}

        routines = {
            name: since(fields, earlier.routines.get(name, {}))
            for name, fields in self.routines.items()
            if fields != earlier.routines.get(name)
        }
        reasons = since(self.reasons, earlier.reasons)
        return Summary(routines, {name: time for name, time in reasons.items() if time > 0})

    def _rows(self) -> list[list[str]]:
        rows = [["Routine", "CPU calls", "s", "GPU calls", "s", "Saved, s"]]
        for name, x in self.routines.items():
            cpu, gpu, saved = (f"{x[f'{kind}_seconds']:.3f}" for kind in ("cpu", "gpu", "saved"))
            rows.append([name, str(x["cpu_calls"]), cpu, str(x["gpu_calls"]), gpu, saved])
        return rows

    def _why(self) -> str:
        parts = sorted(self.reasons.items(), key=lambda part: -part[1])
        listed = ", ".join(f"{why} {time:.3f} s" for why, time in parts)
        return f"{listed and f'On the CPU: {listed}'}\n{self._remarks}".strip()

    def __repr__(self) -> str:
        if not self.routines:
            return f"No call was large enough to be routed.\n{self._remarks}".rstrip()
        lines = ["{:<18}{:>10}{:>10}{:>10}{:>10}{:>10}".format(*row) for row in self._rows()]
        return "\n".join([*lines, self._why()]).rstrip()

    def _repr_html_(self) -> str | None:
        from breakeven import _markup

        if not self.routines:
            return None
        times = [
            {side: fields[f"{side}_seconds"] for side in ("cpu", "gpu")}
            for fields in self.routines.values()
        ]
        return _markup.table(self._rows(), times) + _markup.paragraph(self._why())


def summary() -> Summary:
    """Where this process's calls have run so far, and why some stayed on the CPU."""
    statistics = _json_from("breakeven_get_statistics_json")
    routines = {routine.pop("op"): routine for routine in statistics["routines"]}
    return Summary(routines, statistics["cpu_seconds_by_reason"])
