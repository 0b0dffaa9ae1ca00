"""Times decompositions in NumPy and SciPy, or in CuPy from and to host arrays.

Usage: decomposition_script.py {numpy,cupy} N RUNS. It prints a line for each call: its name and
median time after a warm-up. With RUNS = 0 it makes one call of each.
"""

import importlib
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import scipy.linalg
from numpy.typing import NDArray

Array = NDArray[np.floating[Any]]
Decompose = Callable[[Array], Sequence[Array]]


def calls_of(library: str) -> dict[str, Decompose]:
    if library == "numpy":
        return {
            "qr": np.linalg.qr,
            "scipy.qr": scipy.linalg.qr,
            "eigh": np.linalg.eigh,
            "scipy.eigh": scipy.linalg.eigh,
            "svd": np.linalg.svd,
        }
    cupy: Any = importlib.import_module("cupy")

    def round_trip(function: Any) -> Decompose:
        return lambda a: [part.get() for part in function(cupy.asarray(a))]

    return {name: round_trip(getattr(cupy.linalg, name)) for name in ("qr", "eigh", "svd")}


# einsum does not call the BLAS, whose threads would spin through the next timing.
def times(factors: Sequence[Array], vector: Array) -> Array:
    for factor in reversed(factors):
        vector = factor * vector if factor.ndim == 1 else np.einsum("ij,j->i", factor, vector)
    return vector


def main() -> None:
    library, n, runs = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
    random = np.random.default_rng(1)
    general = random.uniform(-1, 1, (n, n))
    symmetric = general + general.T
    v = random.random(n)
    for name, decompose in calls_of(library).items():
        a = symmetric if "eigh" in name else general
        seconds = []
        for _ in range(runs + 1):
            start = time.perf_counter()
            parts = decompose(a)
            seconds.append(time.perf_counter() - start)
            factors = [parts[1], parts[0], parts[1].T] if "eigh" in name else parts
            if not np.allclose(times(factors, v), times([a], v), rtol=0, atol=1e-8):
                sys.exit(f"{name} gave a wrong result")
            del parts, factors
        print(name, statistics.median(seconds[-max(runs, 1) :]))


if __name__ == "__main__":
    main()
