"""How fast two workers on two cores drain a backlog on PostgreSQL, against one on one.

Run as `python -m benchmarks.workers [OBSERVATIONS]` on Linux, with STILLTRUE_TEST_POSTGRES set. One
judge keeps its core busy for each pair, as the local one does. The other waits for each call, as a
hosted one does. One observation in four replaces a memory.
"""

import multiprocessing
import os
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from threading import Barrier
from time import process_time, sleep, time

import stilltrue
from stilltrue.testing import ScriptedJudge, WordScreen
from tests.adapters.storage.support import by_subject, day, fresh_postgres, open_store

MEMORIES = 500

Delay = Callable[[int], None]


def busy(pairs: int) -> None:
    until = process_time() + 0.03 * pairs
    while process_time() < until:
        pass


def waiting(pairs: int) -> None:
    sleep(0.5)


class SlowJudge(ScriptedJudge):
    def __init__(self, delay: Delay) -> None:
        super().__init__(by_subject)
        self._delay, self.seen = delay, Counter()

    def vote(self, pairs: Sequence[stilltrue.Pair], ask: stilltrue.Ask) -> list[stilltrue.Votes]:
        self._delay(len(pairs))
        self.seen.update((pair.memory, pair.evidence, ask.second_opinion) for pair in pairs)
        return super().vote(pairs, ask)


def work(url: str, ready: Barrier, core: int, delay: Delay) -> tuple[float, float, float, Counter]:
    """When this worker began and ended, its CPU time, and the pairs that it judged."""
    os.sched_setaffinity(0, [core])
    with stilltrue.open(url, judge=(judge := SlowJudge(delay)), screen=WordScreen()) as store:
        store.recall("warm up", settle=0)
        ready.wait()
        start, used = time(), process_time()
        store.catch_up(shared=True)
        return start, time(), process_time() - used, judge.seen


def drain(workers: int, observations: int, delay: Delay) -> tuple[float, float, Counter]:
    """The seconds that it took, the CPU seconds of the busiest worker, and the pairs judged."""
    spawn, cores = multiprocessing.get_context("spawn"), sorted(os.sched_getaffinity(0))[:workers]
    with fresh_postgres() as url, open_store(url) as store, spawn.Manager() as manager:
        facts = (f"Service{n} is on port {8000 + n}." for n in range(MEMORIES))
        store.remember_all((stilltrue.NewMemory(text, at=day(0)) for text in facts), check=False)
        for n in range(observations):
            text = f"Note {n} says that all went well." if n % 4 else f"Service{n} is on port {n}."
            store.observe(text, at=day(1 + n), defer=True)
        ready = manager.Barrier(len(cores))
        with ProcessPoolExecutor(workers, spawn) as pool:
            jobs = [pool.submit(work, url, ready, core, delay) for core in cores]
            starts, ends, used, pairs = zip(*(job.result() for job in jobs), strict=True)
        replaced = len(store.memories("superseded"))
        if store.pending() or store.verify() or replaced != len(range(0, observations, 4)):
            raise SystemExit(f"{workers} workers left the store wrong.")
    return max(ends) - min(starts), max(used), sum(pairs, Counter())


def main() -> None:
    if not os.environ.get("STILLTRUE_TEST_POSTGRES"):
        raise SystemExit("Set STILLTRUE_TEST_POSTGRES to the URL of a server with pgvector.")
    observations = int(sys.argv[1]) if sys.argv[1:] else 60
    for delay in (busy, waiting):
        runs = [drain(workers, observations, delay) for workers in (1, 2)]
        for workers, (seconds, used, pairs) in enumerate(runs, 1):
            print(
                f"{delay.__name__}, {workers}: {seconds:.1f} s ({runs[0][0] / seconds:.2f}x), "
                f"the busiest worker's CPU {used:.1f} s ({runs[0][1] / used:.2f}x), "
                f"{pairs.total()} pairs, {pairs.total() - len(pairs)} twice"
            )


if __name__ == "__main__":
    main()
