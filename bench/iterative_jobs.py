"""Times the jobs that read one large matrix again and again: alone, and on an empty cache.

It then times a loop that rewrites its matrix after every few products, which must not lose.
"""

import argparse
import statistics
import tempfile
from pathlib import Path

from whole_jobs import CASES, ITERATIVE, Yardstick

PERIODS = (1, 3, 10, 30)


def time_job(yardstick: Yardstick, job: str, label: str, **variables: str) -> float:
    """Prints a row, and returns the job's speed-up."""
    alone, routed = (
        yardstick.run(job, case, yardstick.empty_cache(), **variables) for case in CASES[:2]
    )
    routed.require_result(alone, job)
    gain = alone.job_seconds / routed.job_seconds
    times = (alone.job_seconds, routed.job_seconds, gain, alone.process_seconds)
    cells = " | ".join(f"{value:.2f}" for value in (*times, routed.process_seconds))
    print(f"| {label} | {cells} |", flush=True)
    return gain


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--jobs", nargs="*", choices=ITERATIVE, default=list(ITERATIVE))
    parser.add_argument("--periods", nargs="*", type=int, default=list(PERIODS))
    parser.add_argument("--traces", type=Path, help="a folder for each job's trace")
    parser.add_argument("--package", action="store_true", help="Python, under the build's package")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        build = arguments.build.resolve()
        yardstick = Yardstick(build, Path(scratch), arguments.traces, arguments.package)
        print("| | Job: alone | First run | Speed-up | Process: alone | First run |")
        print("|---|--:|--:|--:|--:|--:|")
        if gains := [time_job(yardstick, job, f"`{job}`") for job in arguments.jobs]:
            print(f"| Geometric mean | | | {statistics.geometric_mean(gains):.2f} | | |")
        for period in arguments.periods:
            label = f"Rewritten after every {period}"
            time_job(yardstick, "rewriting", label, JOB_PERIOD=str(period))


if __name__ == "__main__":
    main()
