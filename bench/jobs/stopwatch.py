"""How a job tells whole_jobs.py its time, without its imports, and its result."""

import os
import time
from collections.abc import Callable, Iterable


def timed(job: Callable[[], Iterable[float]]) -> None:
    time.sleep(float(os.environ.get("JOB_PAUSE", "0")))
    start = time.perf_counter()
    result = [float(value) for value in job()]
    print(time.perf_counter() - start, *result)
