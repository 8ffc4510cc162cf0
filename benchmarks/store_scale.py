"""`observe` and `recall` among 100,000 memories against 1,000, and the memory that they need.

Run as `python -m benchmarks.store_scale [MEMORIES]`. The stores are SQLite files, built once and
kept in the temporary folder. The first 1,000 memories are the stream's, with real embeddings. The
rest are the same under other names, and their vectors are the real ones with noise added, since
embedding them would take minutes. What is timed uses the real screen and the real judge.
"""

import shutil
import sys
import tempfile
from collections.abc import Callable, Sequence
from itertools import product
from pathlib import Path
from statistics import median

import numpy as np

import stilltrue
from benchmarks.corpus import cases
from benchmarks.log_scale import apart, peak_megabytes, seconds
from stilltrue.adapters.screens.tuned import TunedScreen
from stilltrue.domain.values import digest
from stilltrue.testing import ScriptedJudge

SMALL = 1_000
TURNS = 30
NOISE = 0.04
"""For each component. It leaves a look-alike at a cosine of about 0.8 from its original."""

_SYLLABLES = ("ka", "lo", "mi", "ren", "tos", "vel", "dar", "nu", "shi", "bor", "el", "qua")


class NoisyScreen:
    """Stands in for the real screen while a store is built."""

    def __init__(self, size: int) -> None:
        real = TunedScreen()
        self.name = real.name
        originals = [row["text"] for row in cases("stream-memories")][:SMALL]
        self._vectors = np.array(real.embed(originals))
        self._random = np.random.default_rng(0)
        self.texts = {text: number for number, text in enumerate(originals)}
        names = ["".join(parts).title() for parts in product(_SYLLABLES, repeat=5)]
        for number in range(SMALL, size):
            first = f"{names[number * 7 % len(names)]}'s team:"
            self.texts[f"{first} {originals[number % SMALL]}"] = number

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        numbers = np.array([self.texts[text] for text in texts])
        noise = self._random.normal(0, NOISE, (len(texts), self._vectors.shape[1]))
        return list(self._vectors[numbers % SMALL] + noise * (numbers >= SMALL)[:, None])


def cached(size: int) -> Path:
    """A store of so many memories."""
    path = Path(tempfile.gettempdir()) / f"stilltrue-{size}-{digest(TunedScreen().name)}.db"
    if not path.exists():
        screen = NoisyScreen(size)
        with tempfile.TemporaryDirectory() as folder:
            with stilltrue.open(f"{folder}/new.db", judge=ScriptedJudge(), screen=screen) as store:
                store.remember_all(map(stilltrue.NewMemory, screen.texts), check=False, defer=True)
                store.recall(next(iter(screen.texts)), settle=0)
            shutil.move(f"{folder}/new.db", path)
    return path


def measure(paths: Sequence[Path]) -> None:
    """Time the stores in turns, with both models loaded once."""
    texts = [row["text"] for row in cases("stream-dev")]
    screen = TunedScreen()
    screen.embed(["Warm up."])
    small = stilltrue.open(paths[0], screen=screen)
    real = [small, stilltrue.open(paths[1], screen=screen, judge=small.judge)]
    bare = [stilltrue.open(path, screen=screen, judge=ScriptedJudge()) for path in paths]

    def compare(name: str, job: Callable[..., object], targets: Sequence[object]) -> None:
        turns = [[seconds(job, target, text) for target in targets] for text in texts[:TURNS]]
        del texts[:TURNS]
        few, many = (1000 * median(times) for times in zip(*turns, strict=True))
        print(f"{name}: {few:.1f} ms, then {many:.1f} ms ({many / few:.2f}x)", flush=True)

    def first_recall(path: Path, text: str) -> None:
        with stilltrue.open(path, screen=screen) as store:
            store.recall(text)

    def observe(store: stilltrue.Store, text: str) -> None:
        if error := store.observe(text).error:
            raise SystemExit(error)

    compare("recall", stilltrue.Store.recall, real)
    compare("observe", observe, real)
    print(f"peak memory, with the judge loaded: {peak_megabytes():.0f} MB")
    compare("observe, with a judge that takes no time", observe, bare)
    compare("open and first recall", first_recall, paths)


def main() -> None:
    size = int(sys.argv[1]) if sys.argv[1:] else 100_000
    print(f"Medians of {TURNS}, among {SMALL:,} and then {size:,} memories", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        apart(measure, [Path(shutil.copy(apart(cached, n), folder)) for n in (SMALL, size)])


if __name__ == "__main__":
    main()
