"""Times unchanged programs with and without the drop-in, and under NVBLAS.

Usage: dropin.py BUILD_FOLDER {numpy,decompositions,pca,nvblas,overhead} ...
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

Times = dict[str, float]


class Bench:
    def __init__(self, build: Path, scratch: Path) -> None:
        self.breakeven = str(build / "bin" / "breakeven")
        self.program = str(build / "bin" / "bench_blas_program")
        self.api_program = str(build / "bin" / "bench_decompositions")
        self.scratch = scratch

    def run(self, command: Sequence[str], **variables: str) -> Times:
        """The times that a program prints, and its own under "process"."""
        environment = {**os.environ, "XDG_CACHE_HOME": str(self.scratch), **variables}
        start = time.perf_counter()
        output = subprocess.run(
            command, env=environment, check=True, stdout=subprocess.PIPE, text=True
        ).stdout
        times = {"process": time.perf_counter() - start}
        for words in map(str.split, output.splitlines()):
            if len(words) == 2 and words[1][0].isdigit():
                times[words[0]] = float(words[1])
        return times

    def routed(self, command: Sequence[str], **variables: str) -> Times:
        return self.run([self.breakeven, "run", "--", *command], **variables)

    def warm(self, command: Sequence[str], routines: Sequence[str]) -> Times:
        """Runs under the drop-in, and requires that the last call of each routine used the GPU."""
        trace = self.scratch / "trace"
        times = self.routed(command, BREAKEVEN_TRACE=str(trace))
        last = {call["op"]: call for call in map(json.loads, trace.read_text().splitlines())}
        trace.unlink()
        for routine in routines:
            if last[routine]["side"] != "gpu":
                sys.exit(f"{routine} did not run on the GPU: {last[routine]}")
        return times

    def numpy(self) -> None:
        script = [sys.executable, str(Path(__file__).with_name("numpy_script.py")), "8192"]
        runs = "3"
        plain = self.run([*script, runs])
        first = self.routed([*script, runs])
        ours = self.warm([*script, runs], ["dgemm", "dgetrf", "dpotrf"])
        print("| n = 8192 | Without, ms | With, ms | Speed-up |\n|---|--:|--:|--:|")
        for name in ("matmul", "lu_factor", "dpotrf", "dpotrf(clean=0)"):
            print(row(name, 1e3 * plain[name], 1e3 * ours[name], plain[name] / ours[name]))
        once = [*script, "0", "matmul"]
        empty = str(self.scratch / "empty")
        print("\n| Whole process, s | Without | Empty cache | Saved profile |\n|---|--:|--:|--:|")
        print(row("Four of each call", plain["process"], first["process"], ours["process"]))
        singles = self.run(once), self.routed(once, XDG_CACHE_HOME=empty), self.routed(once)
        print(row("One matmul", *(times["process"] for times in singles)))

    def decompositions(self) -> None:
        script = [sys.executable, str(Path(__file__).with_name("decomposition_script.py"))]
        n = "4096"
        plain = self.run([*script, "numpy", n, "1"])
        calibrate = [self.breakeven, "calibrate", "--"]
        self.run([*calibrate, sys.executable, "-c", "import scipy.linalg"])
        routines = ["dgeqrf", "dorgqr", "dsyevd", "dsyevr", "dgesdd"]
        ours = self.warm([*script, "numpy", n, "3"], routines)
        unshared = self.routed([*script, "numpy", n, "1"], BREAKEVEN_ROUTINES="-copy")
        print(f"| n = {n} | Without, ms | Copies not shared, ms | With, ms | Speed-up |")
        print("|---|--:|--:|--:|--:|")
        for name in ("qr", "scipy.qr", "eigh", "scipy.eigh", "svd"):
            times = (1e3 * run[name] for run in (plain, unshared, ours))
            print(row(name, *times, plain[name] / ours[name]))
        cupy = self.run([*script, "cupy", n, "3"])
        api = self.run([self.api_program, n, "3"])
        print(f"\n| n = {n} | CuPy, ms | C++ API, ms | Lead |\n|---|--:|--:|--:|")
        for name in ("qr", "eigh", "svd"):
            print(row(name, 1e3 * cupy[name], 1e3 * api[name], cupy[name] / api[name]))

    def pca(self) -> None:
        script = [sys.executable, str(Path(__file__).parents[1] / "examples" / "pca.py")]
        runs = (self.run(script), self.routed(script), self.warm(script, ["dgesdd"]))
        print("| Whole process, s | Without | Empty cache | Saved profile |\n|---|--:|--:|--:|")
        print(row("PCA, 50000 x 4000", *(times["process"] for times in runs)))

    def under_nvblas(self, n: int, tile: int, pins: bool) -> Times:
        log = self.scratch / "nvblas.log"
        settings = [
            f"NVBLAS_LOGFILE {log}",
            "NVBLAS_TRACE_LOG_ENABLED",
            "NVBLAS_CPU_BLAS_LIB libopenblas.so.0",
            "NVBLAS_GPU_LIST 0",
            f"NVBLAS_TILE_DIM {tile}",
            "NVBLAS_AUTOPIN_MEM_ENABLED" if pins else "",
        ]
        config = self.scratch / "nvblas.conf"
        config.write_text("\n".join(settings) + "\n")
        times = self.run(
            [self.program, str(n), "3"], LD_PRELOAD="libnvblas.so", NVBLAS_CONFIG_FILE=str(config)
        )
        logged = log.read_text().lower()
        log.unlink()
        # It leaves calls of about one tile to the CPU, so only those that it logs as its own count.
        return {name: times[name] for name in times if f"{name}[gpu]" in logged}

    def nvblas(self) -> None:
        routines = ("dgemm", "dsyrk", "dtrsm")
        self.run([self.breakeven, "calibrate", "--", self.program, "16", "1"])
        print(
            "| Routine | n | NVBLAS (best tile), ms | breakeven, ms | Lead |\n|---|--:|--:|--:|--:|"
        )
        # Tiles along each side, and whether to pin. Smaller tiles only upload more often.
        settings = [(4, True), (2, True), (2, False), (1, True), (1, False)]
        for n in (4096, 8192):
            runs = {
                (tiles, pins): self.under_nvblas(n, n // tiles, pins) for tiles, pins in settings
            }
            settings = [setting for setting in settings if runs[setting]]
            peers = {
                f"{n // tiles}, {'pinning' if pins else 'no pinning'}": runs[tiles, pins]
                for tiles, pins in settings
            }
            # The first calls run on the CPU while CUDA starts, and must not reach the median.
            ours = self.warm([self.program, str(n), "25"], routines)
            for name in routines:
                best, how = min((t[name], how) for how, t in peers.items() if name in t)
                peer = f"{1e3 * best:.1f} ({how})"
                print(row(f"{name} | {n} | {peer}", 1e3 * ours[name], best / ours[name]))

    def overhead(self) -> None:
        loop = [self.program, "8", "5"]
        empty = str(self.scratch / "unused")
        self.run([self.breakeven, "calibrate"])
        rounds = [
            (self.run(loop), self.routed(loop, XDG_CACHE_HOME=empty), self.routed(loop))
            for _ in range(3)
        ]
        print("| ns a call | Without | Empty cache | Saved profile |\n|---|--:|--:|--:|")
        for name in ("dgemm", "dgemv"):
            medians = [1e9 * statistics.median(t[name] for t in column) for column in zip(*rounds)]
            print(row(f"8 x 8 {name}_", *medians))


def row(label: str, *values: float) -> str:
    return f"| {label} | " + " | ".join(f"{value:.1f}" for value in values) + " |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    subjects = ["numpy", "decompositions", "pca", "nvblas", "overhead"]
    parser.add_argument("subjects", nargs="+", choices=subjects)
    arguments = parser.parse_args()
    for subject in arguments.subjects:
        with tempfile.TemporaryDirectory() as scratch:
            getattr(Bench(arguments.build.resolve(), Path(scratch)), subject)()
        print()


if __name__ == "__main__":
    main()
