"""CPU time and peak memory on real chat turns and changelog entries, against another release.

Run as `python -m benchmarks.cost CLONES PYTHON`, where PYTHON is an interpreter that has the other
release installed. The two take each observation in turn, so that other load slows both alike.
Loading the models is left out: `benchmarks.judge_speed` times that.
"""

import subprocess
import sys
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from benchmarks.outside.episodes import SETS, Episode, Observation
from benchmarks.real_text import replay

NAMES = ("chats", "changelogs")
EVERY = 24
WARM_UP: Episode = ["Lunch is at noon.", Observation("Lunch has moved to one o'clock.")]


def sample(clones: Path, name: str) -> Iterator[Episode]:
    """The test set, with all its memories and an even share of its observations."""
    numbers = count()
    for episode in SETS[name](clones, "test"):
        yield [s for s in episode if not isinstance(s, Observation) or next(numbers) % EVERY == 0]


def work(clones: Path) -> None:
    """Time one observation for each line that comes in."""
    list(replay([WARM_UP]))
    for name in NAMES:
        for _, _, seconds in replay(sample(clones, name)):
            print(name, seconds, flush=True)
            input()
    status = Path("/proc/self/status").read_text().splitlines()
    print("peak", next(line.split()[1] for line in status if line.startswith("VmHWM")), flush=True)


def compare(clones: str, other: str) -> None:
    """Run this release and the other in step."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = ["-m", "benchmarks.cost", clones]
    found: dict[str, tuple[list[float], list[float]]] = {}
    with (
        subprocess.Popen([sys.executable, *command], **pipes) as ours,
        subprocess.Popen([other, *command], **pipes) as theirs,
    ):
        while "peak" not in found:
            for side, worker in enumerate((ours, theirs)):
                if found and len(found[NAMES[0]][side]):
                    print(file=worker.stdin, flush=True)
                name, value = worker.stdout.readline().split()
                found.setdefault(name, ([], []))[side].append(float(value))
    for name in NAMES:
        new, old = (sum(each) / len(each) for each in found[name])
        print(
            f"{name}, {len(found[name][0])} observations: "
            f"{new:.2f} CPU s each, against {old:.2f}: {new / old:.3f} of the time"
        )
    (new,), (old,) = found["peak"]
    print(f"Peak memory: {new * 1024 / 1e6:.0f} MB, against {old * 1024 / 1e6:.0f}")


if __name__ == "__main__":
    compare(*sys.argv[1:]) if sys.argv[2:] else work(Path(sys.argv[1]))
