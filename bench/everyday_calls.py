"""Times NumPy's and SciPy's everyday calls, warm, beside CuPy from host array to host array."""

import argparse
import os
import statistics
import subprocess
import sys
import timeit
from collections.abc import Callable
from typing import Any

import breakeven
import cupy  # type: ignore[import-not-found]
import numpy as np
import scipy.linalg

Function = Callable[..., Any]

# A process of its own, because some of the originals keep the GIL. It ends with its input.
WATCHER = """
import pathlib, select, sys
pages = lambda: int(pathlib.Path(f"/proc/{sys.argv[1]}/statm").read_text().split()[1])
first = most = pages()
print(flush=True)
while not select.select([sys.stdin], [], [], 2e-4)[0]:
    most = max(most, pages())
print(max(most, pages()) - first)
"""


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


def forms_of(function: str | Function) -> dict[str, Function]:
    if isinstance(function, str):
        return {"NumPy": getattr(np.linalg, function), "SciPy": getattr(scipy.linalg, function)}
    return {"NumPy": function}


def peak_megabytes(function: Function, arrays: list[Any]) -> float:
    """How far resident memory rises during a call."""
    command = [sys.executable, "-c", WATCHER, str(os.getpid())]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as watcher:
        assert watcher.stdout
        watcher.stdout.readline()
        result = function(*arrays)
        pages = int(watcher.communicate()[0])
    del result
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


def print_memory(scale: float) -> None:
    print("| Call, MB | Without | With |\n|---|--:|--:|")
    for name, (function, arrays) in problems(scale).items():
        for library in forms_of(function):
            breakeven.uninstall()
            theirs = peak_megabytes(forms_of(function)[library], arrays)
            breakeven.install()
            with breakeven.mode("gpu"):
                forms_of(function)[library](*arrays)  # It loads kernels, and pins the slots.
                ours = peak_megabytes(forms_of(function)[library], arrays)
            print(f"| {name}, {library} | {theirs:.0f} | {ours:.0f} |", flush=True)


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
    parser.add_argument("--memory", action="store_true", help="measure peak host memory instead")
    arguments = parser.parse_args()
    if arguments.memory:
        print_memory(arguments.scale)
        return
    breakeven.install()
    leads = []
    print("| Call, ms | NumPy | SciPy | CuPy |\n|---|--:|--:|--:|")
    for name, (function, arrays) in problems(arguments.scale).items():
        theirs = getattr(cupy.linalg, function) if isinstance(function, str) else function
        peer = least_seconds(round_trip(theirs), arrays, arguments.runs)
        with breakeven.mode("gpu"):
            ours = [least_seconds(x, arrays, arguments.runs) for x in forms_of(function).values()]
        leads += [peer / seconds for seconds in ours]
        cells = [f"{1e3 * seconds:.1f}" for seconds in ours] + [""] * (2 - len(ours))
        print(f"| {name} | {' | '.join(cells)} | {1e3 * peer:.1f} |", flush=True)
    print(
        f"\nLead over CuPy: geometric mean {statistics.geometric_mean(leads):.2f}, least {min(leads):.2f}"
    )
    print_overhead()


if __name__ == "__main__":
    main()
