"""What the benchmarks of cost share."""

import multiprocessing
import resource
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from time import process_time
from typing import Any


def cpu(job: Callable[..., object], *arguments: object) -> float:
    """The CPU seconds that a call takes."""
    start = process_time()
    job(*arguments)
    return process_time() - start


def peak_megabytes() -> float:
    """The most memory that this process has held."""
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def apart(job: Callable[..., Any], *arguments: object) -> Any:
    """Run a job in a process of its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(job, *arguments).result()
