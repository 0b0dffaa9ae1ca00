"""Times SciPy's matrix functions, equations and distances, with us and without.

Without us each runs once. With us it is left to choose its side, and the warm time is the best of
three after the first. A plain einsum is timed against `@`, with us both times.
"""

import argparse
import functools
from collections.abc import Iterator

import breakeven
import numpy as np
import scipy.linalg
from scipy.spatial.distance import cdist
from special_solvers import Problem, timed


def problems(scale: float) -> Iterator[Problem]:
    normal = np.random.default_rng(1).standard_normal
    n, states, points = (int(scale * size) for size in (2048, 1000, 10000))
    linalg, trace = scipy.linalg, np.trace
    a, b, q = (normal((n, n)) / n**0.5 + shift * np.eye(n) for shift in (1.3, 2, 1))
    plant, drive = -a[:states, :states], normal((states, states // 4))
    yield f"`sqrtm`, n = {n}", lambda: trace(linalg.sqrtm(a))
    yield f"`logm`, n = {n}", lambda: trace(linalg.logm(a))
    yield f"Lyapunov, n = {n}", lambda: trace(linalg.solve_continuous_lyapunov(-a, q))
    yield f"Sylvester, n = {n}", lambda: trace(linalg.solve_sylvester(a, b, q))
    weights = np.eye(states), np.eye(states // 4)
    yield f"Riccati, n = {states}", lambda: trace(linalg.solve_continuous_are(plant, drive, *weights))
    for dimensions in (64, 8):
        sets = normal((2, points, dimensions))
        label = f"`cdist`, {points} x {points} in {dimensions} dimensions"
        yield label, functools.partial(lambda x, y: trace(cdist(x, y)), *sets)
    unstable = a - np.eye(n)
    yield (
        f"Lyapunov for an unstable matrix, n = {n // 2}",
        lambda: trace(linalg.solve_continuous_lyapunov(unstable[::2, ::2], q[::2, ::2])),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="of every size")
    parser.add_argument("--only", default="", help="a word of the rows to time; all take minutes")
    arguments = parser.parse_args()
    chosen = [problem for problem in problems(arguments.scale) if arguments.only in problem[0]]
    baselines = [timed(function) for _, function in chosen]
    breakeven.install()
    print("| Call | Without, s | First, s | Warm, s | Speed-up |\n|---|--:|--:|--:|--:|")
    for (name, function), (theirs, expected) in zip(chosen, baselines):
        first, _ = timed(function)
        ours, result = min(timed(function) for _ in range(3))
        if not np.isclose(result, expected):
            raise SystemExit(f"{name}: {result} for {expected}")
        cells = f"{theirs:.2f} | {first:.3f} | {ours:.3f} | {theirs / ours:.1f}"
        print(f"| {name} | {cells} |", flush=True)
    n = int(2000 * arguments.scale)
    x, y = np.random.default_rng(1).random((2, n, n))
    for name, product in (("@", np.matmul), ("einsum", functools.partial(np.einsum, "ij,jk->ik"))):
        seconds, _ = min(timed(lambda: product(x, y)[0, 0]) for _ in range(20))
        print(f"| `{name}`, n = {n} | | | {seconds:.4f} | |")
    print(breakeven.summary())


if __name__ == "__main__":
    main()
