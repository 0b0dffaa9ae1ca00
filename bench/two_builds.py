"""Times the whole jobs under two builds in turn, to tell a change from the machine's noise.

Each time goes to standard error at once, so a run that is cut short keeps what it has measured.
"""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

from whole_jobs import CASES, HELPED, NOT_HELPED, Yardstick

ALONE = CASES[0]
TIMED_CASES = CASES[1:3]

Times = dict[str, list[float]]


def time_job(job: str, builds: list[Yardstick], runs: int) -> list[Times]:
    """Each build's whole-process seconds, by case."""
    alone = builds[0].run(job, ALONE, builds[0].empty_cache())
    times: list[Times] = [{case: [] for case in TIMED_CASES} for _ in builds]
    turns = list(zip(builds, times))
    for _ in range(runs):
        for build, seconds in turns:
            cache = build.empty_cache()
            for case in TIMED_CASES:
                run = build.run(job, case, cache)
                label = f"{job}, {case}, {build.breakeven}"
                run.require_result(alone, label)
                print(f"{label}: {run.job_seconds:.2f}/{run.process_seconds:.2f}", file=sys.stderr)
                seconds[case].append(run.process_seconds)
        turns.reverse()  # So that a drift in the machine's speed favours neither.
    return times


def with_range(seconds: list[float]) -> str:
    return f"{statistics.median(seconds):.2f} ({min(seconds):.2f} to {max(seconds):.2f})"


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def compare(jobs: list[str], builds: list[Yardstick], runs: int) -> None:
    print_row("Whole process", "Case", "Before, s", "After, s", "After over before")
    print_row("---", "---", "--:", "--:", "--:")
    ratios: Times = {case: [] for case in TIMED_CASES}
    for job in jobs:
        before, after = time_job(job, builds, runs)
        for case in TIMED_CASES:
            ratio = statistics.median(after[case]) / statistics.median(before[case])
            ratios[case].append(ratio)
            cells = with_range(before[case]), with_range(after[case]), f"{ratio:.2f}"
            print_row(f"`{job}`", case, *cells)
    for case in TIMED_CASES:
        print_row("Geometric mean", case, "", "", f"{statistics.geometric_mean(ratios[case]):.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("before", type=Path)
    parser.add_argument("after", type=Path)
    parser.add_argument("--jobs", nargs="+", choices=HELPED + NOT_HELPED, default=list(HELPED))
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--traces", type=Path, help="a folder for each build's traces")
    arguments = parser.parse_args()
    if arguments.runs < 1:
        parser.error("--runs must be at least 1")
    traces = arguments.traces
    with tempfile.TemporaryDirectory() as scratch:
        builds = [
            Yardstick(build.resolve(), Path(scratch), traces and traces / name, package=False)
            for name, build in (("before", arguments.before), ("after", arguments.after))
        ]
        for program in (build.breakeven for build in builds):
            if not Path(program).exists():
                parser.error(f"{program} has not been built")
        compare(arguments.jobs, builds, arguments.runs)


if __name__ == "__main__":
    main()
