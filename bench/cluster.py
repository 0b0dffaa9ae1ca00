"""Times ScaLAPACK's pdgemm and pdgesv, and HPL, under Open MPI, with and without the drop-in.

Usage: cluster.py BUILD_FOLDER [--programs NAME...] [--xhpl FILE] [--size N] [--block WIDTH]
                  [--ranks RANKS] [--panel WIDTH] [--repeats COUNT]

HPL needs its own program, `xhpl`, linked against the shared BLAS.
"""

import argparse
import json
import math
import os
import re
import statistics
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

# The blocks that suit the CPU, with a rank on each core.
CPU_BLOCKS = {"pdgemm": 512, "pdgesv": 128, "hpl": 192}


@dataclass
class Job:
    """Some calls of one program, with the cores dealt out evenly among its ranks."""

    program: str
    file: Path
    size: int
    block: int
    panel: int
    ranks: int
    calls: int

    def hpl_input(self) -> str:
        """The squarest grid, right-looking panels in Crout's recursion, and one of look-ahead."""
        rows = max(p for p in range(1, math.isqrt(self.ranks) + 1) if self.ranks % p == 0)
        sizes = " ".join([str(self.size)] * self.calls)
        problem = [self.calls, sizes, 1, self.block, 0, 1, rows, self.ranks // rows, 16.0]
        algorithm = [1, 2, 1, 8, 1, 2, 1, 1, 1, 1, 1, 1, 2, 64, 0, 0, 1, 8]
        return "".join(f"{line}\n" for line in ["HPL", "", "HPL.out", 6, *problem, *algorithm])

    def seconds(self, launcher: Sequence[str] = (), **variables: str) -> list[float]:
        """The time of each call. A failed residual check raises."""
        command = [*launcher, str(self.file)]
        if self.program != "hpl":
            # Under a launcher, the panels are as wide as that makes them.
            panels = ["0" if launcher else str(self.panel)] * self.calls
            command += [self.program.removeprefix("pd"), str(self.size), str(self.block), *panels]
        threads = len(os.sched_getaffinity(0)) // self.ranks
        layout = ["-np", str(self.ranks), "--use-hwthread-cpus", "--map-by", f"slot:PE={threads}"]
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "HPL.dat").write_text(self.hpl_input())
            output = subprocess.check_output(
                ["mpirun", *layout, *command],
                cwd=folder,
                env={**os.environ, "OPENBLAS_NUM_THREADS": str(threads), **variables},
                text=True,
            )
        if len(re.findall(r"(?m) PASSED$", output)) != self.calls:
            raise SystemExit(f"{self.program} did not pass its residual check:\n{output}")
        times = r"(?m)^W[RC]\w+(?: +\d+){4} +(\S+)" if self.program == "hpl" else r"seconds=(\S+)"
        return [float(seconds) for seconds in re.findall(times, output)]


def show(name: str, seconds: float) -> None:
    print(f"  {name:<44}{seconds:8.2f} s", flush=True)


def compare(job: Job, breakeven: str) -> None:
    print(f"{job.program}, n = {job.size} in blocks of {job.block}")
    launcher = [breakeven, "run", "--panel", str(job.panel), "--"]
    from_cold = replace(job, calls=1 + job.calls)
    with tempfile.TemporaryDirectory() as scratch:
        first, *later = from_cold.seconds(launcher, XDG_CACHE_HOME=scratch)
    # A trace costs a write for each call, and a factorization's panels make many tiny ones.
    with tempfile.TemporaryDirectory() as scratch:
        trace = f"{scratch}/trace"
        from_cold.seconds(launcher, XDG_CACHE_HOME=scratch, BREAKEVEN_TRACE=trace)
        summary = subprocess.check_output([breakeven, "summary", "--json", trace])
    total = json.loads(summary)["total"]
    if total["redone_calls"] > 0:
        raise SystemExit(f"{total['redone_calls']} calls were redone on the CPU")
    routed = statistics.median(later)
    print(f"  Traced: {total['gpu_calls']} local calls on the GPU, {total['cpu_calls']} on the CPU")
    show("breakeven, first call, with no profile", first)
    show("breakeven, median of later calls", routed)

    # The CPU gets the best of its calls, and also the layout that usually suits it best.
    same = min(job.seconds())
    show(f"without, {job.ranks} ranks", same)
    cores, block = len(os.sched_getaffinity(0)), CPU_BLOCKS[job.program]
    flat = min(replace(job, ranks=cores, block=block, panel=min(job.panel, block)).seconds())
    show(f"without, {cores} ranks, blocks of {block}", flat)
    print(f"  {min(same, flat) / max(routed, 0.001):.1f} times as fast as the better of those")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--programs", nargs="+", choices=list(CPU_BLOCKS), default=["pdgemm"])
    parser.add_argument("--xhpl", type=Path)
    parser.add_argument("--size", type=int, default=16384)
    parser.add_argument("--block", type=int, default=512)
    parser.add_argument("--ranks", type=int, default=4)
    parser.add_argument("--panel", type=int, default=4096)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    cores = len(os.sched_getaffinity(0))
    if not 0 < arguments.ranks <= cores or arguments.repeats < 1:
        parser.error(f"there must be from 1 to {cores} ranks, and at least one repeat")
    if "hpl" in arguments.programs and not (arguments.xhpl and arguments.xhpl.is_file()):
        parser.error("hpl needs --xhpl, with the path of HPL's program")
    binaries = arguments.build.resolve() / "bin"
    for program in arguments.programs:
        job = Job(
            program=program,
            file=arguments.xhpl.resolve() if program == "hpl" else binaries / "example_scalapack",
            size=arguments.size,
            block=arguments.block,
            panel=arguments.panel,
            ranks=arguments.ranks,
            calls=arguments.repeats,
        )
        compare(job, str(binaries / "breakeven"))


if __name__ == "__main__":
    main()
