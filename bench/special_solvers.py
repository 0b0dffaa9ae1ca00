"""Times eig, generalized and indefinite problems, pivoted QR and R's dqrls, with us and without.

Without us each runs once. With us it is warm, in `gpu` mode, and the best of three.
"""

import argparse
import ctypes
import timeit
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import breakeven
import numpy as np
import scipy.linalg

# Each gives a number that both sides must agree on.
Problem = tuple[str, Callable[[], Any]]


def r_least_squares(libr: ctypes.CDLL, x: Any, y: Any) -> float:
    """As R's lm calls it, copy included, and through the global scope if that has the name."""
    rows, cols = x.shape
    sizes = [np.array([size], np.int32) for size in (rows, cols, 1, 0)]
    coefficients, pivots = np.empty(cols), np.arange(1, cols + 1, dtype=np.int32)
    arguments = [x.copy("F"), *sizes[:2], y, sizes[2], np.array([1e-7]), coefficients]
    arguments += [y.copy(), y.copy(), sizes[3], pivots, np.empty(cols), np.empty(2 * cols)]
    function = getattr(ctypes.CDLL(None), "dqrls_", libr.dqrls_)
    function(*(ctypes.c_void_p(array.ctypes.data) for array in arguments))
    return float(np.linalg.norm(coefficients))


def problems(scale: float, libr: Path | None) -> Iterator[Problem]:
    normal = np.random.default_rng(1).standard_normal
    n, rows, cols = (int(scale * size) for size in (4096, 100000, 1000))
    a, large, b = normal((n, n)), normal((2 * n, 2 * n)), normal(2 * n)
    metric, lowest = scipy.linalg.toeplitz(0.4 ** np.arange(n)), [0, n // 20 - 1]
    x, y = normal((cols, rows)).T, normal(rows)
    linalg, lapack, norm = scipy.linalg, scipy.linalg.lapack, np.linalg.norm
    room = int(lapack.dsysv_lwork(2 * n)[0])
    yield f"`eig`, n = {n}", lambda: norm(np.linalg.eig(a)[0])
    yield (
        f"`eigh(a, b)`, the lowest twentieth, n = {n}",
        lambda: norm(linalg.eigh(a, metric, subset_by_index=lowest)[0]),
    )
    yield f"Symmetric `solve`, n = {2 * n}", lambda: norm(linalg.solve(large, b, assume_a="sym"))
    yield f"`dsysv`, n = {2 * n}", lambda: norm(lapack.dsysv(large.T, b, room)[2])
    yield (
        f"Pivoted `qr`, {rows} x {cols}",
        lambda: norm(linalg.qr(x, mode="economic", pivoting=True)[1].diagonal()),
    )
    if libr:
        library = ctypes.CDLL(str(libr))
        yield f"R's `dqrls`, {rows} x {cols}", lambda: r_least_squares(library, x, y)


def timed(function: Callable[[], Any]) -> tuple[float, float]:
    start = timeit.default_timer()
    result = function()
    return timeit.default_timer() - start, float(result)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="of every size")
    parser.add_argument("--libr", type=Path, help="R's libR.so")
    arguments = parser.parse_args()
    chosen = list(problems(arguments.scale, arguments.libr))
    baselines = [timed(function) for _, function in chosen]
    breakeven.install()
    print("| Call | Without, s | With, s | Speed-up |\n|---|--:|--:|--:|")
    for (name, function), (theirs, expected) in zip(chosen, baselines):
        before = breakeven.summary()
        with breakeven.mode("gpu"):
            ours, result = min([timed(function) for _ in range(4)][1:])
        routines = (breakeven.summary() - before).routines
        if not np.isclose(result, expected) or not any(x["gpu_calls"] for x in routines.values()):
            raise SystemExit(f"{name}: {result} for {expected}, with {routines}")
        print(f"| {name} | {theirs:.2f} | {ours:.3f} | {theirs / ours:.1f} |", flush=True)


if __name__ == "__main__":
    main()
