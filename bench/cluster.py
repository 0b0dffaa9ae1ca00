"""Times ScaLAPACK's pdgemm under Open MPI, with and without the drop-in, on the same cores.

Usage: cluster.py BUILD_FOLDER [--size N] [--ranks RANKS] [--panel WIDTH] [--repeats COUNT]
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

BLOCK = 512


def pdgemm(command: Sequence[str], ranks: int, **variables: str) -> list[float]:
    """The time of each call, with the cores dealt out evenly. A failed residual check raises."""
    threads = len(os.sched_getaffinity(0)) // ranks
    output = subprocess.run(
        ["mpirun", "-np", str(ranks), "--use-hwthread-cpus", "--map-by", f"slot:PE={threads}"]
        + list(command),
        env={**os.environ, "OPENBLAS_NUM_THREADS": str(threads), **variables},
        check=True,
        stdout=subprocess.PIPE,
        text=True,
    ).stdout
    return [float(seconds) for seconds in re.findall(r"seconds=(\S+)", output)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--size", type=int, default=16384)
    parser.add_argument("--ranks", type=int, default=4)
    parser.add_argument("--panel", type=int, default=4096)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    cores = len(os.sched_getaffinity(0))
    if not 0 < arguments.ranks <= cores or arguments.repeats < 1:
        parser.error(f"there must be from 1 to {cores} ranks, and at least one repeat")
    breakeven = str(arguments.build / "bin" / "breakeven")

    def program(panel: int, calls: int) -> list[str]:
        example = str(arguments.build / "bin" / "example_scalapack")
        return [example, "gemm", str(arguments.size), str(BLOCK)] + [str(panel)] * calls

    def show(name: str, seconds: float) -> None:
        print(f"{name:<44}{seconds:8.2f} s", flush=True)

    with tempfile.TemporaryDirectory() as scratch:
        trace = f"{scratch}/trace"
        first, *later = pdgemm(
            [breakeven, "run", "--", *program(arguments.panel, 1 + arguments.repeats)],
            arguments.ranks,
            XDG_CACHE_HOME=scratch,
            BREAKEVEN_TRACE=trace,
        )
        total = json.loads(subprocess.check_output([breakeven, "summary", "--json", trace]))[
            "total"
        ]
    if total["redone_calls"] > 0:
        raise SystemExit(f"{total['redone_calls']} calls were redone on the CPU")
    routed = statistics.median(later)
    print(f"{total['gpu_calls']} local products ran on the GPU and {total['cpu_calls']} on the CPU")
    show("breakeven, first call, with no profile", first)
    show("breakeven, median of later calls", routed)

    # The CPU gets the best of its calls, and also the layout that usually suits it best.
    same = min(pdgemm(program(arguments.panel, arguments.repeats), arguments.ranks))
    show(f"without, {arguments.ranks} ranks", same)
    flat = min(pdgemm(program(min(arguments.panel, BLOCK), arguments.repeats), cores))
    show(f"without, {cores} ranks of one thread", flat)
    print(f"{min(same, flat) / routed:.1f} times as fast as the better of those")


if __name__ == "__main__":
    main()
