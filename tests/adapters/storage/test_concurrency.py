"""Many processes, threads and workers on one store."""

from collections import Counter
from contextlib import closing
from functools import partial
from threading import Barrier, Event

import pytest

from stilltrue import NewMemory, NewObservation, Status, events
from stilltrue.adapters.wiring import open_storage
from stilltrue.application.ports.storage import Query
from tests.adapters.storage import jobs
from tests.adapters.storage.support import (
    by_subject,
    day,
    in_threads,
    open_store,
    processes,
    row,
    texts_of,
)


def assert_no_update_was_lost(store, writers):
    assert store.catch_up().pending == 0
    ports = [f"Port{number}x{turn} is new." for number in range(writers) for turn in range(3)]
    assert texts_of(store.memories()) == sorted([*ports, "The office is in Lund."])
    history = store.history(store.memories(newest_first=True, limit=1)[0].id)
    assert sum(isinstance(event, events.Saying) for event in history) == len(ports)
    assert store.verify() == []


@pytest.mark.subprocess
def test_eight_processes_make_one_new_store_and_lose_no_update(shared_db):
    barrier = processes().Barrier(8)
    children = [
        processes().Process(target=jobs.write_together, args=(shared_db, number, barrier))
        for number in range(8)
    ]
    for child in children:
        child.start()
    for child in children:
        child.join()
    assert [child.exitcode for child in children] == [0] * 8
    with open_store(shared_db) as store:
        assert_no_update_was_lost(store, 8)


def test_threads_share_one_handle_and_lose_no_update(db):
    with open_store(db) as store:
        in_threads(*(partial(jobs.write_share, store, number) for number in range(12)))
        assert_no_update_was_lost(store, 12)


@pytest.mark.parametrize(
    ("decision", "status"),
    [("keep", Status.NEEDS_REVIEW), ("freeze", Status.NEEDS_REVIEW), ("forget", Status.FORGOTTEN)],
)
def test_a_decision_made_while_the_judge_runs_is_not_overwritten(db, decision, status):
    decided = []

    def judge(pair):
        if not decided:
            decided.extend(in_threads(partial(getattr(store, decision), memory.id)))
        return by_subject(pair)

    with open_store(db, judge) as store:
        memory = store.remember("The port is 80.")
        report = store.observe("The port is 81.")
        assert decided and report.error is None
        assert (store.get(memory.id).status, store.verify()) == (status, [])


def test_a_reader_sees_one_moment_and_holds_up_no_writer(shared_db):
    with closing(open_storage(shared_db)) as storage, storage.read("a") as reader:
        assert reader.count(Query()) == 0
        with storage.write("a") as writer:
            writer.put_rows([row(1)])
        assert reader.count(Query()) == 0


def test_workers_share_a_backlog_and_judge_no_pair_twice(shared_db):
    with open_store(shared_db) as store:
        store.remember_all(
            (NewMemory(f"Port{n} is open.", at=day(0)) for n in range(4)), check=False
        )
        store.observe_all((NewObservation(f"Note {n}.") for n in range(24)), defer=True)
    asked, all_judging = [], Barrier(4, timeout=60)

    def work():
        mine = []

        def judge(pair):
            if not mine:
                all_judging.wait()
            mine.append((pair.memory, pair.evidence))
            return "unrelated"

        with open_store(shared_db, judge) as worker:
            done = worker.catch_up(shared=True).done
        asked.extend(mine)
        return done

    assert sum(in_threads(*[work] * 4)) == 24
    assert Counter(Counter(asked).values()) == {1: 4 * 24}


def test_a_follower_of_the_log_misses_nothing_while_many_write(shared_db):
    with open_store(shared_db) as store:

        def write(number):
            for turn in range(15):
                store.within("ab"[number % 2]).observe(f"Note {number}.{turn}.", defer=True)

        def follow():
            seen, log = [], store.within("a").log
            while not written.is_set():
                seen += log(seen[-1].position if seen else 0)
            return seen + log(seen[-1].position if seen else 0)

        written = Event()
        writers = partial(in_threads, *(partial(write, number) for number in range(6)))
        seen, _ = in_threads(follow, partial(then_set, writers, written))
        assert len(seen) == 45 and seen == store.within("a").log()


def test_rebuilding_disturbs_no_reader_and_no_writer(shared_db):
    with open_store(shared_db) as store, open_store(shared_db) as admin:
        store.remember_all(NewMemory(f"Port{n} is old.", at=day(0)) for n in range(12))
        written = Event()

        def write():
            for number in range(12):
                store.observe(f"Port{number} is new.", at=day(1))

        def read():
            assert len(store.memories()) == 12
            assert store.verify() == []

        def repeat(job):
            job()
            while not written.wait(0.02):
                job()

        in_threads(
            partial(then_set, write, written), partial(repeat, read), partial(repeat, admin.rebuild)
        )
        assert texts_of(store.memories()) == sorted(f"Port{n} is new." for n in range(12))
        assert store.verify() == []


def then_set(job, event):
    try:
        job()
    finally:
        event.set()
