"""How fast 1, 2 and 4 worker processes drain one backlog on PostgreSQL.

Run as `python -m benchmarks.workers [OBSERVATIONS]`, with STILLTRUE_TEST_POSTGRES set. The judge
takes a fixed time a call, as a hosted one does. One observation in four replaces a memory.
"""

import multiprocessing
import os
import sys
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from threading import Barrier
from time import sleep, time

import stilltrue
from stilltrue.testing import ScriptedJudge, WordScreen
from tests.adapters.storage.support import by_subject, day, fresh_postgres, open_store

LATENCY = 0.2
MEMORIES = 500


class SlowJudge(ScriptedJudge):
    def vote(self, pairs: Sequence[stilltrue.Pair], ask: stilltrue.Ask) -> list[stilltrue.Votes]:
        sleep(LATENCY)
        return super().vote(pairs, ask)


def work(url: str, ready: Barrier) -> tuple[float, float, int]:
    """When this worker began and ended, and how many pairs it judged."""
    judge = SlowJudge(by_subject)
    with stilltrue.open(url, judge=judge, screen=WordScreen()) as store:
        store.recall("warm up", settle=0)
        ready.wait()
        start = time()
        store.catch_up(shared=True)
        return start, time(), len(judge.asked)


def drain(workers: int, observations: int) -> tuple[float, int]:
    """Observations a second, and the pairs judged in all."""
    spawn = multiprocessing.get_context("spawn")
    with fresh_postgres() as url, open_store(url) as store, spawn.Manager() as manager:
        facts = (f"Service{n} is on port {8000 + n}." for n in range(MEMORIES))
        store.remember_all((stilltrue.NewMemory(text, at=day(0)) for text in facts), check=False)
        for n in range(observations):
            text = f"Note {n} says that all went well." if n % 4 else f"Service{n} is on port {n}."
            store.observe(text, at=day(1 + n), defer=True)
        ready = manager.Barrier(workers)
        with ProcessPoolExecutor(workers, spawn) as pool:
            results = pool.map(work, [url] * workers, [ready] * workers)
            starts, ends, pairs = zip(*results, strict=True)
        replaced = len(store.memories("superseded"))
        if store.pending() or store.verify() or replaced != len(range(0, observations, 4)):
            raise SystemExit(f"{workers} workers left the store wrong.")
    return observations / (max(ends) - min(starts)), sum(pairs)


def main() -> None:
    if not os.environ.get("STILLTRUE_TEST_POSTGRES"):
        raise SystemExit("Set STILLTRUE_TEST_POSTGRES to the URL of a server with pgvector.")
    observations = int(sys.argv[1]) if sys.argv[1:] else 60
    rates = []
    for workers in (1, 2, 4):
        rate, pairs = drain(workers, observations)
        rates.append(rate)
        print(
            f"{workers}: {rate:.1f} observations a second ({rate / rates[0]:.2f}x), {pairs} pairs"
        )


if __name__ == "__main__":
    main()
