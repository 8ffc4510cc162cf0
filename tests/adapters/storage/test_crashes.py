"""Processes that are killed."""

import random
import signal
import time
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime

import pytest

from stilltrue import events
from stilltrue.application.backlog.leases import LEASE
from tests.adapters.storage import jobs
from tests.adapters.storage.support import day, fresh_database, open_store, processes, texts_of

pytestmark = pytest.mark.subprocess


def kill_a_writer(db, round, acknowledgements, delay):
    """Kill it this long after so many writes, and return the ids that it acknowledged."""
    ours, theirs = processes().Pipe(duplex=False)
    child = processes().Process(target=jobs.write_until_killed, args=(db, round, theirs))
    child.start()
    theirs.close()
    ids = [ours.recv() for _ in range(acknowledgements)]
    time.sleep(delay)
    child.kill()
    child.join()
    assert child.exitcode == -signal.SIGKILL
    with ours, suppress(EOFError):
        while True:
            ids.append(ours.recv())
    return list(filter(None, ids))


def run_to_its_death(job, db):
    child = processes().Process(target=job, args=(db,))
    child.start()
    child.join()
    assert child.exitcode == -signal.SIGKILL


@pytest.mark.parametrize(("backend", "kills"), [("sqlite", 100), ("postgres", 20)])
def test_a_killed_writer_loses_nothing_and_its_work_is_finished_once(backend, kills, tmp_path):
    chance, interrupted = random.Random(5), 0
    with fresh_database(backend, tmp_path) as db:
        for round in range(kills):
            acknowledged = kill_a_writer(db, round, chance.randrange(6), chance.uniform(0, 0.02))
            with open_store(db, namespace=f"round {round // 10}") as store:
                assert store.verify() == []
                assert set(acknowledged) <= {entry.id for entry in store.log(limit=10**6)}
                interrupted += store.pending() > 0
                assert store.catch_up().pending == 0
                if round % 10 == 9:
                    assert_each_observation_counted_once(store)
    assert interrupted


def assert_each_observation_counted_once(store):
    log = store.log(limit=10**6)
    observed = Counter(x.id for x in log if isinstance(x.event, events.Observed))
    checked = Counter(x.id for x in log if isinstance(x.event, events.Checked) and x.event.complete)
    acted = Counter(x.event.observation_id for x in log if isinstance(x.event, events.Superseded))
    assert observed == checked == acted
    assert sum(memory.text.endswith("new.") for memory in store.memories()) == len(observed)
    assert (store.catch_up().done, store.log(limit=10**6), store.verify()) == (0, log, [])


def test_a_dead_workers_record_goes_to_another_when_its_lease_ends(shared_db):
    with open_store(shared_db) as store:
        store.remember("The port is 80.", at=day(0))
        store.observe("The port is 81.", at=day(1), defer=True)
    run_to_its_death(jobs.die_while_judging, shared_db)
    died = datetime.now(UTC)
    with open_store(shared_db, clock=lambda: died) as store:
        assert store.catch_up(shared=True).pending == 1
    with open_store(shared_db, clock=lambda: died + LEASE) as store:
        assert store.catch_up(shared=True).pending == 0
        assert texts_of(store.memories()) == ["The port is 81."]


def test_a_writer_that_dies_leaves_no_lock_and_no_trace(shared_db):
    with open_store(shared_db) as store:
        store.remember("The port is 80.")
        run_to_its_death(jobs.die_while_writing, shared_db)
        store.remember("The lift is slow.")
        assert (len(store.memories()), store.verify()) == (2, [])
