"""Times whole jobs alone, on an empty cache, on a second run, and in the ideal case.

Neither run finds a server running. The ideal is a device that has been calibrated, and
has started before the job's clock does.
"""

import argparse
import contextlib
import json
import math
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

HELPED = (
    "gaussian_process",
    "kernel_ridge",
    "kernel_pca",
    "linear_regression",
    "ordinary_least_squares",
    "matrix_exponential",
    "tensor_network",
    "purification",
    "band_structure",
    "stability",
    "orbitals",
    "constrained_fit",
    "whitening",
    "scattering",
)
ITERATIVE = ("classifier", "topics", "partial_svd", "ranking", "lanczos", "deblurring")
# The package serves these. The drop-in alone gets only their products and factorizations.
FUNCTIONS = ("controller", "frechet_distance", "kernel_smoothing")
NOT_HELPED = ("small_calls", "memory_bound", "brief")
USE_API = ("whitening", "deblurring")
CASES = ("Alone", "Empty cache", "Second run", "Ideal")
AS_INSTALLED = Path(__file__).resolve().parents[1] / "tests/python/site"

# Each prints the time at which each of its calls ended.
ONE_CHOLESKY = """
import time, numpy as np
a = np.full((9000, 9000), 0.5)
np.fill_diagonal(a, 2)
start = time.perf_counter()
np.linalg.cholesky(a)
print(time.perf_counter() - start)
"""
GEMM_LOOP = """
import time, numpy as np
a, b = np.random.default_rng(1).random((2, 1100, 1100))
start = time.perf_counter()
print(*[(a @ b).size and time.perf_counter() - start for _ in range(300)])
"""


@dataclass
class Run:
    job_seconds: float
    process_seconds: float
    result: list[float]

    def require_result(self, alone: "Run", label: str) -> None:
        pairs = zip(self.result, alone.result, strict=True)
        if not all(math.isclose(ours, theirs, rel_tol=1e-6) for ours, theirs in pairs):
            sys.exit(f"{label}: {self.result} differs from {alone.result}")


Rounds = list[list[Run]]


def script_of(job: str) -> Path:
    return Path(__file__).with_name("jobs") / f"{job}.py"


class Yardstick:
    def __init__(self, build: Path, scratch: Path, traces: Path | None, package: bool) -> None:
        self.programs = build / "bin"
        self.breakeven = str(self.programs / "breakeven")
        self.scratch = scratch
        self.traces = traces
        self.package = package
        self.site = build / "site-packages"

    def empty_cache(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def command(self, job: str) -> list[str]:
        if (script := script_of(job)).exists():
            return [sys.executable, str(script)]
        return [str(self.programs / f"job_{job}")]

    def routed(self, command: list[str]) -> list[str]:
        if self.package and command[0] == sys.executable:
            return [command[0], "-m", "breakeven", *command[1:]]
        return [self.breakeven, "run", "--", *command]

    def environment(self, cache: Path) -> dict[str, str]:
        """Each cache has a server of its own."""
        variables = {"XDG_CACHE_HOME": str(cache), "XDG_RUNTIME_DIR": str(cache)}
        if self.package:
            variables.update(PYTHONPATH=str(AS_INSTALLED), TEST_SITE=str(self.site))
        return {**os.environ, **variables}

    def output(self, command: Sequence[str], cache: Path, **variables: str) -> str:
        environment = {**self.environment(cache), **variables}
        return subprocess.check_output(command, env=environment, text=True)

    def stop_server(self, cache: Path) -> None:
        if any(path.is_socket() for path in cache.glob("breakeven/*")):
            self.output([self.breakeven, "serve", "--stop"], cache)

    @contextlib.contextmanager
    def warm_server(self, cache: Path) -> Iterator[None]:
        command, environment = [self.breakeven, "serve"], self.environment(cache)
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as serving:
            assert serving.stdout and serving.stdout.readline()
            time.sleep(1.2)  # It is loading the common kernels.
            try:
                yield
            finally:
                self.stop_server(cache)

    def calibrate(self) -> Path:
        cache = self.empty_cache()
        for program in ([sys.executable, "-c", "import scipy.linalg"], self.command("scattering")):
            self.output([self.breakeven, "calibrate", "--", *program], cache)
        self.stop_server(cache)
        return cache / "breakeven" / "profile.json"

    def run(self, job: str, case: str, cache: Path, **settings: str) -> Run:
        command = self.command(job)
        variables = {"BREAKEVEN_CALIBRATE": "on_demand"} if job in USE_API else {}
        if case == "Alone":
            variables = {"BREAKEVEN_MODE": "cpu", "BREAKEVEN_CALIBRATE": "never"}
        elif job not in USE_API:
            command = self.routed(command)
        pause = 1.2 if case == "Ideal" else 0
        if case == "Ideal":
            variables.update(BREAKEVEN_START="now", JOB_PAUSE=str(pause))
        if self.traces:
            self.traces.mkdir(parents=True, exist_ok=True)
            variables.update(BREAKEVEN_TRACE=str(self.traces / f"{job}.{CASES.index(case)}.jsonl"))
        start = time.perf_counter()
        seconds, *result = map(float, self.output(command, cache, **variables, **settings).split())
        run = Run(seconds, time.perf_counter() - start - pause, result)
        self.stop_server(cache)
        return run

    def round(self, job: str, profile: Path | None) -> list[Run]:
        cache = self.empty_cache()
        runs = [self.run(job, case, cache) for case in CASES[:-1]]
        if profile and job in HELPED:
            (cache / "breakeven").mkdir(exist_ok=True)
            shutil.copy(profile, cache / "breakeven" / "profile.json")
            runs.append(self.run(job, CASES[-1], cache))
        for case, run in zip(CASES, runs):
            run.require_result(runs[0], f"{job}, {case}")
        print(job, *(f"{r.job_seconds:.2f}/{r.process_seconds:.2f}" for r in runs), file=sys.stderr)
        return runs

    def seconds_until_gpu(self, script: str) -> float:
        """Until the first call on the GPU has ended, on an empty cache."""
        cache = self.empty_cache()
        command = [self.breakeven, "run", "--", sys.executable, "-c", script]
        ends = self.output(command, cache, BREAKEVEN_TRACE=str(cache / "trace")).split()
        self.stop_server(cache)
        calls = map(json.loads, (cache / "trace").read_text().splitlines())
        on_gpu = [
            float(end) for end, call in zip(ends, calls, strict=True) if call["side"] != "cpu"
        ]
        return min(on_gpu, default=math.inf)


def print_table(title: str, times: dict[str, list[float]], columns: Sequence[str] = CASES) -> None:
    print(f"| {title} | {' | '.join(columns)} |\n|---|--:|--:|--:|--:|")
    for job, seconds in times.items():
        cells = [f"{value:.2f}" for value in seconds] + [""] * (len(columns) - len(seconds))
        print(f"| `{job}` | {' | '.join(cells)} |")
    speed_ups = [[row[0] / value for value in row] for job, row in times.items() if job in HELPED]
    for label, summarize in (("geometric mean", statistics.geometric_mean), ("worst", min)):
        cells = [f"{summarize(column):.2f}" for column in zip(*speed_ups)]
        print(f"| Speed-up, {label} | {' | '.join(cells)} |")
    print()


def print_medians(results: dict[str, Rounds]) -> None:
    for title, field in (("Job, s", "job_seconds"), ("Whole process, s", "process_seconds")):
        medians = {
            job: [statistics.median(getattr(run, field) for run in runs) for runs in zip(*rounds)]
            for job, rounds in results.items()
        }
        print_table(title, medians)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--jobs", nargs="+", choices=HELPED + ITERATIVE + FUNCTIONS + NOT_HELPED)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--profile", type=Path, help="this machine's, to save calibrating")
    parser.add_argument("--no-ideal", action="store_true", help="for a machine with no GPU")
    parser.add_argument("--traces", type=Path, help="a folder for a trace of each job and case")
    parser.add_argument("--package", action="store_true", help="Python, under the build's package")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        build = arguments.build.resolve()
        yardstick = Yardstick(build, Path(scratch), arguments.traces, arguments.package)
        profile = None if arguments.no_ideal else arguments.profile or yardstick.calibrate()
        jobs = [x for x in HELPED + NOT_HELPED if script_of(x).exists() or not arguments.package]
        results: dict[str, Rounds] = {job: [] for job in arguments.jobs or jobs}
        for _ in range(arguments.runs):
            for job, rounds in results.items():
                rounds.append(yardstick.round(job, profile))
        print_medians(results)
        if not arguments.jobs and not arguments.package:
            print("| On an empty cache | Until the GPU's first call has ended, s |\n|---|--:|")
            for name, script in (("One Cholesky", ONE_CHOLESKY), ("A loop of gemms", GEMM_LOOP)):
                tries = [yardstick.seconds_until_gpu(script) for _ in range(arguments.runs)]
                print(f"| {name} | {statistics.median(tries):.2f} |")


if __name__ == "__main__":
    main()
