"""Times short Python programs as whole processes: alone, with no server running, and with one.

It also times a program's exit, and looks whether an idle server uses the CPU.
"""

import argparse
import os
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

from whole_jobs import Yardstick

SYMMETRIC = """
import numpy as np

def symmetric(n, seed):
    a = np.random.default_rng(seed).random((n, n))
    return a + a.T
"""
PROGRAMS = {
    "One `eigh` at n = 2200": "print(np.linalg.eigh(symmetric(2200, 1))[0][-1])",
    "One `inv` at n = 3500": "print(np.linalg.inv(symmetric(3500, 1)).trace())",
    "Eight forked workers with 32 `eigh` at n = 1500": """
import multiprocessing

def work(seed):
    return np.linalg.eigh(symmetric(1500, seed))[0][-1]

with multiprocessing.get_context("fork").Pool(8) as pool:
    print(sum(pool.map(work, range(32))))
""",
}
ENDING = "print(time.monotonic())"


class Timer:
    def __init__(self, yardstick: Yardstick, runs: int) -> None:
        self.yardstick = yardstick
        self.runs = runs

    def run(self, text: str, cache: Path | None) -> tuple[float, float, list[str]]:
        """When the process began and ended, and what it printed. With no cache it runs alone."""
        command = [sys.executable, "-c", f"import time\n{SYMMETRIC}\n{text}"]
        # The pool is at its best alone when its workers' threads add up to the cores.
        threads = max(len(os.sched_getaffinity(0)) // 8, 1)
        variables = {"OPENBLAS_NUM_THREADS": str(threads)} if "Pool" in text else {}
        command = self.yardstick.routed(command) if cache else command
        start = time.monotonic()
        output = self.yardstick.output(command, cache or self.yardstick.scratch, **variables)
        return start, time.monotonic(), output.split()

    def seconds(self, text: str, cache: Path | None, results: list[float]) -> float:
        start, end, (result,) = self.run(text, cache)
        results.append(float(result))
        return end - start

    def row(self, text: str) -> list[float]:
        results: list[float] = []
        times: list[list[float]] = [[], [], []]
        for _ in range(self.runs):
            times[0].append(self.seconds(text, None, results))
            times[1].append(self.seconds(text, cache := self.yardstick.empty_cache(), results))
            self.yardstick.stop_server(cache)
            with self.yardstick.warm_server(cache := self.yardstick.empty_cache()):
                times[2].append(self.seconds(text, cache, results))
        if max(results) - min(results) > 1e-6 * abs(results[0]):
            sys.exit(f"the results differ: {results}")
        print(times, file=sys.stderr)
        return [statistics.median(column) for column in times]

    def exit_seconds(self, cache: Path | None) -> float:
        text = f"{next(iter(PROGRAMS.values()))}\n{ENDING}"
        runs = [self.run(text, cache) for _ in range(self.runs)]
        return statistics.median(end - float(words[-1]) for _, end, words in runs)

    def idle_seconds(self, cache: Path, period: float) -> float:
        """The time that all of the server's threads run for in a period."""
        status = self.yardstick.output([self.yardstick.breakeven, "serve", "--status"], cache)
        threads = Path("/proc", re.findall(r"\d+", status)[0], "task")

        def total() -> float:
            return sum(int(f.read_text().split()[0]) for f in threads.glob("*/schedstat")) / 1e9

        time.sleep(0.5)
        before = total()
        time.sleep(period)
        return total() - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--package", action="store_true", help="under the build's Python package")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        yardstick = Yardstick(arguments.build.resolve(), Path(scratch), None, arguments.package)
        timer = Timer(yardstick, arguments.runs)
        print("| Whole process, s | Alone | No server | A warm server |\n|---|--:|--:|--:|")
        for name, text in PROGRAMS.items():
            alone, *routed = timer.row(text)
            cells = " | ".join(f"{seconds:.2f} ({alone / seconds:.2f}×)" for seconds in routed)
            print(f"| {name} | {alone:.2f} | {cells} |", flush=True)
        with yardstick.warm_server(cache := yardstick.empty_cache()):
            alone, served = timer.exit_seconds(None), timer.exit_seconds(cache)
            print(f"\nThe exit takes {1e3 * served:.0f} ms, and {1e3 * alone:.0f} ms alone.")
            print(f"An idle server runs for {1e3 * timer.idle_seconds(cache, 2):.1f} ms in 2 s.")


if __name__ == "__main__":
    main()
