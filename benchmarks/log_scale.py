"""How rebuilding, opening and a deferred observe behave as the log grows.

Run as `python -m benchmarks.log_scale [EVENTS]`: it measures logs of EVENTS (1,000,000) and of a
tenth of that. With STILLTRUE_TEST_POSTGRES set, it measures the smaller one on that server too.

A log is one history, told through the API and copied under new ids. Each log is read and rebuilt
three times in turns, in a fresh process, and then once more with its rows lost.
Nothing is embedded.
"""

import os
import re
import sys
import tempfile
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

from eventsourcing.persistence import StoredEvent

import stilltrue
from benchmarks.measuring import apart, cpu, peak_megabytes
from stilltrue.adapters.storage.codec import encode
from stilltrue.adapters.wiring import open_storage
from stilltrue.domain.values import digest
from tests.adapters.storage.support import day, fresh_database, open_store, run_sql, store_on

_ID = re.compile(rb'(?<=")[0-9a-f]{24}(?=")')


def working(store: stilltrue.Store) -> None:
    """Memories, then observations of which one in four replaces a memory."""
    imported(store)
    for n in range(40):
        text = f"Note {n} says that all went well." if n % 4 else f"Service{n} is on port 443."
        store.observe(text, at=day(1 + n))


def imported(store: stilltrue.Store) -> None:
    """Only memories. Each event makes a row, so this is the worst case for a rebuild."""
    texts = (f"Service{n} is on port {8000 + n}." for n in range(80))
    store.remember_all((stilltrue.NewMemory(text, at=day(0)) for text in texts), check=False)


def build(db: str, history: Callable[[stilltrue.Store], None], events: int) -> None:
    """Fill a store with copies of a history, and give it its rows."""
    with closing(open_storage(":memory:")) as template:
        history(store_on(template))
        with template.read("default") as reader:
            log = [(x.id, x.version, *encode(x)) for x in reader.log(0, 10_000)]
            texts = reader.texts({id for id, *_ in log})
    with closing(open_storage(db)) as storage, storage.write("default") as writer:
        for copy in range(-(-events // len(log))):
            new = {id.encode(): digest(id, copy).encode() for id in texts}
            names = {id: new[id.encode()].decode() for id in texts}
            writer.insert_events(
                [
                    StoredEvent(f"{names[id]}/default", version, topic, _renamed(state, new))
                    for id, version, topic, state in log
                ]
            )
            writer.put_texts(
                {names[id]: {**x, "text": f"{x['text']} {copy}"} for id, x in texts.items()}
            )
    with open_store(db) as store:
        store.rebuild()


def _renamed(state: bytes, new: dict[bytes, bytes]) -> bytes:
    return _ID.sub(lambda id: new.get(id[0], id[0]), state)


def read_and_rebuild(db: str) -> tuple[float, float, float, float]:
    """Seconds to read and decode the log, and to rebuild with the rows there and with them lost.

    Last come the megabytes that a rebuild added. A server's work needs the wall clock.
    """
    timed = seconds if "://" in db else cpu
    with closing(open_storage(db)) as storage:

        def read() -> None:
            position = 0
            with storage.read("default") as reader:
                while page := reader.log(position, 1_000):
                    position = page[-1].position

        before, store = peak_megabytes(), store_on(storage)
        reads, rebuilds = zip(*((timed(read), timed(store.rebuild)) for _ in range(3)), strict=True)
        added = peak_megabytes() - before
        run_sql(db, "DELETE FROM records")
        return median(reads), median(rebuilds), timed(store.rebuild), added


def seconds(job: Callable[..., object], *arguments: object) -> float:
    """How long a call takes."""
    start = perf_counter()
    job(*arguments)
    return perf_counter() - start


def rebuilding(
    db: str, history: Callable[[stilltrue.Store], None], events: int
) -> tuple[float, float]:
    """Build a store, and report on its rebuild."""
    apart(build, db, history, events)
    read, rebuild, anew, megabytes = apart(read_and_rebuild, db)
    print(
        f"  {history.__name__:8} {events:>9,} events: read and decode {read:.2f} s, "
        f"rebuild {rebuild:.2f} s ({rebuild / read:.1f}x), "
        f"with every row lost {anew:.2f} s ({anew / read:.1f}x), {megabytes:.0f} MB",
        flush=True,
    )
    return rebuild, megabytes


def small_operations(small: str, large: str) -> None:
    """Time the two stores in turns, so that both meet the same machine."""

    def compare(name: str, job: Callable[[Any], object], targets: Sequence[object]) -> None:
        turns = [[seconds(job, target) for target in targets] for _ in range(200)]
        few, many = (1000 * median(times) for times in zip(*turns, strict=True))
        print(f"  {name}: {few:.2f} ms at 1,000 events, {many:.2f} ms at most ({many / few:.2f}x)")

    build(small, working, 1_000)
    compare("open", lambda db: open_store(db).close(), [small, large])
    with open_store(small) as few, open_store(large) as many:
        compare("deferred observe", lambda s: s.observe("All went well.", defer=True), [few, many])


def main() -> None:
    most = int(sys.argv[1]) if sys.argv[1:] else 1_000_000
    backends = ["sqlite", "postgres"] if os.environ.get("STILLTRUE_TEST_POSTGRES") else ["sqlite"]
    with tempfile.TemporaryDirectory() as name:
        for backend in backends:
            print(backend)
            with fresh_database(backend, Path(name)) as db:
                rebuilding(db, imported, most // 10)
            with fresh_database(backend, Path(name)) as db:
                tenth = rebuilding(db, working, most // 10)
                if backend == "sqlite":
                    db = f"{name}/largest.db"
                    whole = rebuilding(db, working, most)
                    time, memory = (big / small for big, small in zip(whole, tenth, strict=True))
                    print(f"  10 times the events: {time:.1f}x the time, {memory:.1f}x the memory")
                with fresh_database(backend, Path(name)) as small:
                    small_operations(small, db)


if __name__ == "__main__":
    main()
