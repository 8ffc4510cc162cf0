"""`observe` and `recall` among a million memories against 1,000, and the memory that they need.

Run as `python -m benchmarks.store_scale [MEMORIES] [--postgres] [--build]`. The stores are built
once and kept: SQLite files in the temporary folder, or databases named `stilltrue_scale_*` on the
server that STILLTRUE_TEST_POSTGRES names. A million memories take about 3 GB, or 5 GB on the
server, and as much again for the copy that is timed.

The first 1,000 memories are the stream's, with real embeddings. The rest are the same under other
names, and their vectors are the real ones with noise added, since embedding them would take hours.
One in twenty has expired, and five are standing instructions. What is timed uses the real screen.
"""

import argparse
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from datetime import timedelta
from pathlib import Path
from statistics import median
from time import perf_counter, process_time
from urllib.parse import urlsplit

import numpy as np

import stilltrue
from benchmarks.corpus import cases
from benchmarks.measuring import apart, peak_megabytes
from stilltrue.adapters.readers.english.search_terms import search_terms
from stilltrue.adapters.screens.tuned import TunedScreen
from stilltrue.adapters.storage import search, tables
from stilltrue.adapters.wiring import open_storage
from stilltrue.application.ports.storage import Kind, Probe
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.application.wording import words
from stilltrue.domain import events as e
from stilltrue.domain.values import Moment, digest
from stilltrue.testing import ScriptedJudge
from tests.adapters.storage.support import day, fresh_postgres, run_sql

SMALL = 1_000
TURNS = 30
PAGE = 20_000
NOISE = 0.04
"""For each component. It leaves a look-alike at a cosine of about 0.8 from its original."""

_SYLLABLES = ("ka", "lo", "mi", "ren", "tos", "vel", "dar", "nu", "shi", "bor")


def build(db: str, size: int) -> None:
    """Store the memories as `remember_all` would, and index them with made-up vectors."""
    screen, random = TunedScreen(), np.random.default_rng(0)
    originals = [row["text"] for row in cases("stream-memories")][:SMALL]
    real = np.array(screen.embed(originals))
    with closing(open_storage(db)) as storage:
        with storage.write("default") as writer:
            writer.repair_index(screen=screen.name)
        for start in range(0, size, PAGE):
            numbers = np.arange(start, min(start + PAGE, size))
            vectors = real[numbers % SMALL]
            vectors += random.normal(0, NOISE, vectors.shape) * (numbers >= SMALL)[:, None]
            vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
            with storage.write("default") as writer:
                add(writer, {n: named(n) + originals[n % SMALL] for n in numbers.tolist()}, vectors)
                if "://" in db:
                    writer._shelved.clear()  # Building a graph at the end is far quicker.
        if "://" in db:
            with storage.write("default") as writer:
                writer.execute("SET LOCAL maintenance_work_mem = '2GB'")
                for shelf in ("memory", "ended"):
                    writer._grow_graph(shelf)
            run_sql(db, "VACUUM ANALYZE")


def named(number: int) -> str:
    name = "".join(_SYLLABLES[int(digit)] for digit in str(number)).title()
    return f"{name}'s team: " if number >= SMALL else ""


def add(writer, texts: dict[int, str], vectors: np.ndarray) -> None:
    work = UnitOfWork(writer, day(100))
    for number, text in texts.items():
        at, ended = day(0) + timedelta(seconds=number), (number + number // SMALL) % 20 == 19
        origin = e.Remembered(moment=Moment(at, 0), expires_at=day(50) if ended else None)
        kind = "instruction" if number < 5 else "fact"
        work.start(digest(number), origin, text=text, source="user", kind=kind)
    work.flush(writer)
    stamps = writer.unindexed(Kind.MEMORY, len(texts))
    for (number, text), vector in zip(texts.items(), vectors, strict=True):
        probe = Probe([vector], words(text), frozenset(search_terms(text)))
        writer.index(digest(number), stamps[digest(number)], [probe])


def kept(size: int, server: str | None) -> str:
    """The path, or the database's name, of a store of so many memories."""
    name = f"stilltrue_scale_{size}_{digest(TunedScreen().name, tables.SCHEMA, search.SCHEMA)[:8]}"
    if server is None:
        path = Path(tempfile.gettempdir(), f"{name}.db")
        if not path.exists():
            with tempfile.TemporaryDirectory() as folder:
                apart(build, f"{folder}/new.db", size)
                shutil.move(f"{folder}/new.db", path)
        return str(path)
    if not run_sql(server, f"SELECT 1 FROM pg_database WHERE datname = '{name}'"):
        run_sql(server, f"DROP DATABASE IF EXISTS {name}_new")
        run_sql(server, f"CREATE DATABASE {name}_new")
        apart(build, urlsplit(server)._replace(path=f"/{name}_new").geturl(), size)
        run_sql(server, f"ALTER DATABASE {name}_new RENAME TO {name}")
    return name


@contextmanager
def copy_of(store: str, server: str | None) -> Iterator[str]:
    if server:
        with fresh_postgres(f"TEMPLATE {store} STRATEGY FILE_COPY") as url:
            yield url
    else:
        with tempfile.TemporaryDirectory() as folder:
            yield shutil.copy(store, folder)


def measure(dbs: Sequence[str]) -> None:
    """Time the stores in turns. A server's work needs the wall clock."""
    clock = perf_counter if "://" in dbs[0] else process_time
    texts = [row["text"] for row in cases("stream-dev")]
    screen = TunedScreen()
    screen.embed(["Warm up."])

    def timed(job: Callable[..., object], *arguments: object) -> float:
        start = clock()
        job(*arguments)
        return clock() - start

    def compare(name: str, job: Callable[..., object], targets: Sequence, turns=TURNS) -> None:
        times = [[timed(job, target, text) for target in targets] for text in texts[:turns]]
        del texts[:turns]
        few, many = (1000 * median(each) for each in zip(*times, strict=True))
        print(f"{name}: {few:.1f} ms, then {many:.1f} ms ({many / few:.2f}x)", flush=True)

    def first_recall(db: str, text: str) -> None:
        with stilltrue.open(db, screen=screen) as store:
            store.recall(text)

    def observe(store: stilltrue.Store, text: str) -> None:
        if error := store.observe(text).error:
            raise SystemExit(error)

    with ExitStack() as stack:
        bare = [
            stack.enter_context(stilltrue.open(x, screen=screen, judge=ScriptedJudge()))
            for x in dbs
        ]
        for store in bare:
            store.recall("Who is on call?")
            print(f"peak memory after a recall, with no judge: {peak_megabytes():.0f} MB")
        compare("recall", stilltrue.Store.recall, bare)
        compare("observe, with a judge that takes no time", observe, bare)
    compare("open and first recall", first_recall, dbs, 3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("memories", type=int, nargs="?", default=1_000_000)
    parser.add_argument("--postgres", action="store_true")
    parser.add_argument("--build", action="store_true", help="build the stores, and time nothing")
    options = parser.parse_args()
    server = os.environ["STILLTRUE_TEST_POSTGRES"] if options.postgres else None
    stores = [kept(size, server) for size in (SMALL, options.memories)]
    if not options.build:
        print(f"Medians of {TURNS}, among {SMALL:,} and then {options.memories:,}", flush=True)
        with ExitStack() as stack:
            apart(measure, [stack.enter_context(copy_of(store, server)) for store in stores])


if __name__ == "__main__":
    main()
