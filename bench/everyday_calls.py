"""Times NumPy's and SciPy's everyday calls, warm, beside CuPy from host array to host array."""

import argparse
import statistics
import timeit
from collections.abc import Callable
from typing import Any

import breakeven
import cupy  # type: ignore[import-not-found]
import numpy as np
import scipy.linalg

Function = Callable[..., Any]


def least_seconds(function: Function, arrays: list[Any], runs: int) -> float:
    function(*arrays)
    return min(timeit.repeat(lambda: function(*arrays), number=1, repeat=runs))


def round_trip(function: Function) -> Function:
    def through_device(*arrays: Any) -> list[Any]:
        result = function(*map(cupy.asarray, arrays))
        return [cupy.asnumpy(part) for part in (result if isinstance(result, tuple) else [result])]

    return through_device


def problems(scale: float) -> dict[str, tuple[str | Function, list[Any]]]:
    """Each has a function, or its name in every library's `linalg`, and the arguments."""
    random = np.random.default_rng(1).random
    large, small, rows = (int(scale * size) for size in (7700, 3900, 60000))
    a, b = random((large, large)), random((small, small))
    items = random((1000, 60, 60))
    return {
        "a @ b": (lambda x, y: x @ y, [a, random(a.shape)]),
        "a.T @ a": (lambda x: x.T @ x, [a]),
        "solve": ("solve", [a, random(large)]),
        "inv": ("inv", [a]),
        "cholesky": ("cholesky", [a + a.T + 2 * large * np.eye(large)]),
        "eigh": ("eigh", [b + b.T]),
        "qr": ("qr", [b]),
        "svd": ("svd", [b]),
        "lstsq": ("lstsq", [random((rows, 900)), random(rows)]),
        "solve, a stack": ("solve", [random((3000, 90, 90)), random((3000, 90, 1))]),
        "eigh, a stack": ("eigh", [items + items.mT]),
    }


def print_overhead() -> None:
    a = np.eye(3) + 1
    print("\n| Too small to take over, µs | Without | With |\n|---|--:|--:|")
    names = {"a": a, "np": np, "scipy": scipy}
    for call in ("a @ a", "np.linalg.inv(a)", "scipy.linalg.cholesky(a)"):
        times: list[list[float]] = [[], []]
        for turn in range(20):
            (breakeven.install if turn % 2 else breakeven.uninstall)()
            times[turn % 2].append(1e3 * timeit.timeit(call, number=1000, globals=names))
        print(f"| `{call}` | {min(times[0]):.2f} | {min(times[1]):.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="of the large matrices' orders")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    breakeven.install()
    leads = []
    print("| Call, ms | NumPy | SciPy | CuPy |\n|---|--:|--:|--:|")
    for name, (function, arrays) in problems(arguments.scale).items():
        forms = [function]
        theirs = function
        if isinstance(function, str):
            libraries = (np.linalg, scipy.linalg) if arrays[0].ndim == 2 else (np.linalg,)
            forms = [getattr(library, function) for library in libraries]
            theirs = getattr(cupy.linalg, function)
        assert not isinstance(theirs, str)
        peer = least_seconds(round_trip(theirs), arrays, arguments.runs)
        with breakeven.mode("gpu" if arrays[0].ndim == 2 else "auto"):
            ours = [least_seconds(form, arrays, arguments.runs) for form in forms if callable(form)]
        leads += [peer / seconds for seconds in ours]
        cells = [f"{1e3 * seconds:.0f}" for seconds in ours] + [""] * (2 - len(ours))
        print(f"| {name} | {' | '.join(cells)} | {1e3 * peer:.0f} |", flush=True)
    print(
        f"\nLead over CuPy: geometric mean {statistics.geometric_mean(leads):.2f}, least {min(leads):.2f}"
    )
    print_overhead()


if __name__ == "__main__":
    main()
