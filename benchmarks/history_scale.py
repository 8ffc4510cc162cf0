"""What a call costs as one memory's history grows: python -m benchmarks.history_scale [LENGTH]

Each history is told call by call to a SQLite file that holds 300 other memories, with a judge and a
screen that take no time. Copies are kept at 40, 400 and LENGTH (10,000) calls, and then go on in
turns. The figures are medians of CPU time.
"""

import shutil
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from statistics import median

import stilltrue
from benchmarks.measuring import cpu
from tests.world import open_world

TURNS = 20
OTHERS = 300
RED, BLUE = "The door is red.", "The door is blue."

Call = Callable[[stilltrue.Store, int], object]
HISTORIES: dict[str, Call] = {
    "confirmed by observe": lambda store, n: store.observe("I saw that the door is red."),
    "repeated by remember": lambda store, n: store.remember(RED),
    "flipped by remember": lambda store, n: store.remember(RED if n % 2 else BLUE),
    "flipped by observe": lambda store, n: store.observe(RED if n % 2 else BLUE),
    "flipped by each in turn": lambda store, n: (
        store.remember(RED) if n % 2 else store.observe(BLUE)
    ),
}


def grow(folder: str, call: Call, lengths: list[int]) -> None:
    with open_world(f"{folder}/0.db") as store:
        others = (stilltrue.NewMemory(f"The box{n} is full.") for n in range(OTHERS))
        store.remember_all([stilltrue.NewMemory(RED), *others], check=False)
    for start, end in zip([0, *lengths], lengths, strict=False):
        with open_world(shutil.copy(f"{folder}/{start}.db", f"{folder}/{end}.db")) as store:
            for n in range(start, end):
                call(store, n)


def measure(name: str, call: Call, lengths: list[int]) -> None:
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        grow(folder, call, lengths)
        stores = [stack.enter_context(open_world(f"{folder}/{n}.db")) for n in lengths]
        jobs: dict[str, Call] = {name: call, "  recall": lambda store, _: store.recall("door", 1)}
        for label, job in jobs.items():
            pairs = [
                [cpu(job, store, n) + cpu(job, store, n + 1) for store in stores]
                for n in range(0, 2 * TURNS, 2)
            ]
            times = [500 * median(each) for each in zip(*pairs, strict=True)]
            cells = (f"{ms:5.1f} ms ({ms / times[0]:.2f}x)" for ms in times)
            print(f"{label:24}", *cells, sep="  ", flush=True)
        if problems := stores[-1].verify():
            raise SystemExit(problems[0])


def main() -> None:
    lengths = sorted({40, 400, int(sys.argv[1]) // 2 * 2 if sys.argv[1:] else 10_000})
    print("After", *(f"{n:,}" for n in lengths), "calls")
    for name, call in HISTORIES.items():
        measure(name, call, lengths)


if __name__ == "__main__":
    main()
