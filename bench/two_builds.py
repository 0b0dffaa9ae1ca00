"""Times the whole jobs under two builds in turn, to tell a change from the machine's noise.

Each time goes to standard error at once, so a run that is cut short keeps what it has measured.
"""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

from whole_jobs import CASES, HELPED, NOT_HELPED, Run, Yardstick, print_table, script_of

COLUMNS = ("Alone", "Before, empty cache", "Before, second run", "After, empty cache")


def time_job(job: str, before: Yardstick, after: Yardstick, is_reversed: bool) -> list[Run]:
    """One run for each of COLUMNS. A drift in the machine's speed should favour neither build."""
    alone = before.run(job, CASES[0], before.empty_cache())
    turns = [(before, CASES[1:3]), (after, CASES[1:2])]
    runs = {}
    for build, cases in reversed(turns) if is_reversed else turns:
        cache = build.empty_cache()
        runs[build] = [build.run(job, case, cache) for case in cases]
    row = [alone, *runs[before], *runs[after]]
    for column, run in zip(COLUMNS, row):
        run.require_result(alone, f"{job}, {column}")
    print(job, *(f"{r.job_seconds:.2f}/{r.process_seconds:.2f}" for r in row), file=sys.stderr)
    return row


def compare(jobs: list[str], before: Yardstick, after: Yardstick, runs: int) -> None:
    rows = {
        job: [time_job(job, before, after, (place + turn) % 2 == 1) for turn in range(runs)]
        for place, job in enumerate(jobs)
    }
    for title, field in (("Job, s", "job_seconds"), ("Whole process, s", "process_seconds")):
        medians = {
            job: [statistics.median(getattr(run, field) for run in column) for column in zip(*own)]
            for job, own in rows.items()
        }
        print_table(title, medians, COLUMNS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("before", type=Path)
    parser.add_argument("after", type=Path)
    parser.add_argument("--jobs", nargs="+", choices=HELPED + NOT_HELPED, default=list(HELPED))
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--traces", type=Path, help="a folder for each build's traces")
    parser.add_argument("--package", action="store_true", help="Python, under each build's package")
    arguments = parser.parse_args()
    if arguments.runs < 1:
        parser.error("--runs must be at least 1")
    traces = arguments.traces
    jobs = [job for job in arguments.jobs if script_of(job).exists() or not arguments.package]
    with tempfile.TemporaryDirectory() as scratch:
        before, after = (
            Yardstick(build.resolve(), Path(scratch), traces and traces / name, arguments.package)
            for name, build in (("before", arguments.before), ("after", arguments.after))
        )
        for program in (before.breakeven, after.breakeven):
            if not Path(program).exists():
                parser.error(f"{program} has not been built")
        compare(jobs, before, after, arguments.runs)


if __name__ == "__main__":
    main()
