"""Runs a checker's command in a work tree, and times it."""

import os
import resource
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path


def output(command: Sequence[str], tree: Path) -> bytes:
    """The output goes to a file, as Node cuts a pipe short when it exits."""
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryFile() as out:
        subprocess.run(command, cwd=tree, stdout=out, env=os.environ | {"HOME": home})
        out.seek(0)
        return out.read()


def best_time(command: Sequence[str], tree: Path) -> tuple[float, float]:
    """CPU and wall seconds: the better of two runs."""
    runs = []
    for _ in range(2):
        cpu, wall = cpu_spent(), time.perf_counter()
        assert output(command, tree)
        runs.append((cpu_spent() - cpu, time.perf_counter() - wall))
    return min(runs)


def cpu_spent() -> float:
    """The CPU seconds of all the commands that have ended."""
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
