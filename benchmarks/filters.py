"""A filtered `recall` against an unfiltered one, among 100,000 memories.

Run as `python -m benchmarks.filters [MEMORIES]`. With STILLTRUE_TEST_POSTGRES set, it measures on
that server too. The memories are those of `store_scale`, and what is timed uses the real screen.
Each query is asked with every filter in turn, so that all meet the same machine.
"""

import os
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from random import Random
from statistics import median

import numpy as np

import stilltrue
from benchmarks.corpus import cases
from benchmarks.log_scale import apart, seconds
from benchmarks.store_scale import NOISE, SMALL, named
from stilltrue.adapters.screens.tuned import TunedScreen
from stilltrue.testing import ScriptedJudge
from tests.adapters.storage.support import fresh_database

TURNS = 60
SHARES = {"half": 0.5, "tenth": 0.1, "thirtieth": 1 / 30, "hundredth": 0.01, "few": 0.0002}
FILTERS: dict[str, dict[str, str]] = {
    "none": {},
    **{f"metadata of {share:.2%}": {"group": name} for name, share in SHARES.items()},
    "metadata of none": {"group": "nobody"},
    "metadata of the newest tenth": {"batch": "last"},
    "two fields, of 45%": {"group": "half", "batch": "first"},
    "a source of 0.1%": {"source": "contract"},
    "a kind of all": {"kind": "fact"},
}


class NoisyScreen:
    """Stands in for the real screen while a store is built, with the vectors of `store_scale`."""

    def __init__(self, size: int) -> None:
        real = TunedScreen()
        self.name = real.name
        originals = [row["text"] for row in cases("stream-memories")][:SMALL]
        self._vectors, self._random = np.array(real.embed(originals)), np.random.default_rng(0)
        self.texts = {named(number) + originals[number % SMALL]: number for number in range(size)}

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        numbers = np.array([self.texts[text] for text in texts])
        vectors = self._vectors[numbers % SMALL]
        noise = self._random.normal(0, NOISE, vectors.shape) * (numbers >= SMALL)[:, None]
        return (vectors + noise).tolist()


def build(db: str, size: int) -> None:
    """Fill a store, in which each value of `group` has its share of the memories."""
    screen, random = NoisyScreen(size), Random(0)
    groups = random.choices([*SHARES, "rest"], [*SHARES.values(), 1 - sum(SHARES.values())], k=size)
    memories = [
        stilltrue.NewMemory(
            text,
            source="contract" if random.random() < 0.001 else "crm",
            metadata={"group": group, "batch": "last" if number >= 0.9 * size else "first"},
        )
        for number, (text, group) in enumerate(zip(screen.texts, groups, strict=False))
    ]
    with stilltrue.open(db, judge=ScriptedJudge(), screen=screen) as store:
        store.remember_all(memories, check=False)


def measure(db: str) -> None:
    """Print each filter's median. With no floor, no filter is spared its ten closest."""
    queries = [row["text"] for row in cases("stream-dev")][:TURNS]
    with stilltrue.open(db, judge=ScriptedJudge()) as store:
        store.recall("Warm up.")
        turns = [
            [seconds(store.recall, query, where=where, floor=False) for where in FILTERS.values()]
            for query in queries
        ]
    medians = [1000 * median(times) for times in zip(*turns, strict=True)]
    for name, time in zip(FILTERS, medians, strict=True):
        print(f"  {name:30} {time:6.1f} ms  {time / medians[0]:.2f}x", flush=True)


def main() -> None:
    size = int(sys.argv[1]) if sys.argv[1:] else 100_000
    backends = ["sqlite", "postgres"] if os.environ.get("STILLTRUE_TEST_POSTGRES") else ["sqlite"]
    with tempfile.TemporaryDirectory() as folder:
        for backend in backends:
            print(f"{backend}: medians of {TURNS} among {size:,} memories", flush=True)
            with fresh_database(backend, Path(folder)) as db:
                apart(build, db, size)
                apart(measure, db)


if __name__ == "__main__":
    main()
