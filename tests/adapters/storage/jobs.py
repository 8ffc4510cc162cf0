"""What the tests' child processes do."""

import os
import resource
import signal
from itertools import count

from stilltrue import StorageError
from stilltrue.adapters.wiring import open_storage
from tests.adapters.storage.support import day, open_store


def write_until_killed(db, round, pipe):
    """Use every kind of write, and acknowledge each once it has returned."""
    with open_store(db, namespace=f"round {round // 10}") as store:
        pipe.send(None)
        for number in count():
            subject = f"Port{round}x{number}"
            pipe.send(store.remember(f"{subject} is old.", at=day(0), check=False).id)
            report = store.observe(f"{subject} is new.", at=day(1), defer=number % 2 == 1)
            pipe.send(report.observation_id)
            if round % 5 == 0:
                store.rebuild()


def write_together(db, number, barrier):
    barrier.wait()
    with open_store(db) as store:
        write_share(store, number)


def write_share(store, number):
    """Every writer updates the same record, as well as records of its own."""
    for turn in range(3):
        store.remember("The office is in Lund.", source=f"writer {number}.{turn}", check=False)
        store.remember(f"Port{number}x{turn} is old.", at=day(0), check=False)
        report = store.observe(f"Port{number}x{turn} is new.", at=day(1))
        assert report.error is None


def die_while_judging(db):
    with open_store(db, lambda _: os.kill(os.getpid(), signal.SIGKILL)) as store:
        store.catch_up(shared=True)


def die_while_writing(db):
    with open_storage(db).write("default") as writer:
        writer.reset([], set())
        os.kill(os.getpid(), signal.SIGKILL)


def as_another_user(job, *arguments):
    """Root may write anywhere."""
    if os.geteuid() == 0:
        os.setuid(65534)
    return job(*arguments)


def read_then_write(db):
    with open_store(db) as store:
        found = [memory.text for memory in store.memories()]
        try:
            store.remember("The lift is slow.")
        except StorageError as error:
            return found, str(error)
    return found, None


def fill_the_disk(db, size):
    """Write until files may grow no further. Return the ids acknowledged, and the error."""
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
    stored = []
    with open_store(db) as store:
        try:
            for number in count():
                stored.append(store.remember(f"Port{number} is open.", defer=True).id)
        except StorageError as error:
            return stored, str(error)
