"""The commands that count and judge what is pending."""

import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Annotated

from stilltrue.adapters.entrypoints.cli import common as c
from stilltrue.adapters.entrypoints.cli import showing
from stilltrue.adapters.entrypoints.cli.inputs import flag
from stilltrue.application.results import Backlog
from stilltrue.application.store import Store
from stilltrue.domain.errors import Error, StorageError

TURN = 100
"""How many records of one namespace a worker judges before it looks at the next."""
SHORTEST_WAIT, LONGEST_IDLE, LONGEST_AFTER_FAILURE = 0.1, 2.0, 60.0

Everywhere = Annotated[bool, flag("--all-namespaces", "Work in every namespace of the store.")]


def handles(store: Store, everywhere: bool) -> list[Store]:
    """A handle on each namespace to work in: all of them with `everywhere`, else just this one."""
    return [store.within(name) for name in store.namespaces()] if everywhere else [store]


def status(
    everywhere: Everywhere = False,
    db: c.Db = c.DB,
    namespace: c.Namespace = c.NAMESPACE,
    as_json: c.Json = False,
) -> None:
    """Say what waits for a judge and since when, and what waits for a person.

    Example: stilltrue status --all-namespaces
    """
    with c.open_store(db, namespace, waits=everywhere) as store:
        loads = [handle.status() for handle in handles(store, everywhere)]
    if as_json:
        c.say_json(loads if everywhere else loads[0])
        return
    rows = [showing.headings("NAMESPACE", "PENDING", "SINCE", "TO REVIEW")]
    for each in loads:
        since = showing.age(each.pending_since, None) if each.pending_since else "-"
        rows.append([c.paint(each.namespace), f"{each.pending:,}", since, f"{each.reviews:,}"])
    c.say(*showing.table(rows))


def catch_up(
    newest_first: Annotated[
        bool, flag("--newest-first", "Read the turns, then judge from the latest back.")
    ] = False,
    everywhere: Everywhere = False,
    db: c.Db = c.DB,
    namespace: c.Namespace = c.NAMESPACE,
    judge: c.JudgeName = None,
    reader: c.ReaderName = None,
    as_json: c.Json = False,
) -> None:
    """Judge everything that is pending, then stop.

    Example: stilltrue catch-up
    """
    with (
        c.open_store(db, namespace, c.choice(judge, reader), waits=everywhere) as store,
        c.progress("Judging") as tick,
    ):
        backlogs = [
            handle.catch_up(progress=tick, newest_first=newest_first)
            for handle in handles(store, everywhere)
        ]
    done = sum(backlog.done for backlog in backlogs)
    pending = sum(backlog.pending for backlog in backlogs)
    error = next((backlog.error for backlog in backlogs if backlog.error), None)
    _finish(Backlog(done=done, pending=pending, error=error), as_json)


def worker(
    everywhere: Everywhere = False,
    db: c.Db = c.DB,
    namespace: c.Namespace = c.NAMESPACE,
    judge: c.JudgeName = None,
    reader: c.ReaderName = None,
    as_json: c.Json = False,
) -> None:
    """Judge pending work as it arrives, until stopped. Any number may share a store.

    Example: stilltrue worker --all-namespaces
    """
    with c.open_store(db, namespace, c.choice(judge, reader), waits=True) as store:
        shift = _Shift(store, everywhere)
        with shift.stopping_on_signals(), suppress(_Stopped):
            c.note("Waiting for work. Stop with Ctrl-C.")
            shift.work()
        pending = sum(handle.pending() for handle in handles(store, everywhere))
    _finish(
        Backlog(done=shift.done, pending=pending, error=shift.error if pending else None), as_json
    )


def _finish(backlog: Backlog, as_json: bool) -> None:
    if as_json:
        c.say_json(backlog)
    else:
        c.say(f"Checked {c.count(backlog.done, 'record')}; {backlog.pending:,} pending.")
    if backlog.error:
        raise Error(f"{backlog.error}\nNothing is lost: the work stays pending.")


class _Stopped(Exception):
    """Raised between two records to end a worker's run, once a signal has asked it to stop."""


class _Shift:
    """One run of a worker."""

    def __init__(self, store: Store, everywhere: bool) -> None:
        self._store, self._everywhere = store, everywhere
        self._stopping = False
        self._done_before_turn = 0
        self.done = 0
        self.error: str | None = None

    @contextmanager
    def stopping_on_signals(self) -> Iterator[None]:
        """Let the first SIGINT or SIGTERM ask for a clean stop. A second has its usual effect."""

        def restore() -> None:
            for number, handler in usual.items():
                signal.signal(number, handler)

        def stop(*_: object) -> None:
            self._stopping = True
            restore()

        usual = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
        for number in usual:
            signal.signal(number, stop)
        try:
            yield
        finally:
            restore()

    def work(self) -> None:
        """Judge until stopped, waiting twice as long after each round that gets nothing done."""
        wait = 0.0
        while True:
            before = self.done
            try:
                for handle in handles(self._store, self._everywhere):
                    self._take_turn(handle)
            except StorageError as error:
                self.error = str(error)
                c.note(f"Will try again. {error}")
            longest = LONGEST_AFTER_FAILURE if self.error else LONGEST_IDLE
            wait = 0.0 if self.done > before else min(max(2 * wait, SHORTEST_WAIT), longest)
            until = time.monotonic() + wait
            while not self._stopping and time.monotonic() < until:
                time.sleep(SHORTEST_WAIT)
            if self._stopping:
                return

    def _take_turn(self, handle: Store) -> None:
        self._done_before_turn = self.done
        backlog = handle.catch_up(limit=TURN, shared=True, progress=self._between_records)
        if backlog.done:
            self.error = None
            done = c.count(backlog.done, "record")
            c.note(f"{handle.namespace!r}: checked {done}; {backlog.pending:,} pending.")
        if backlog.error:
            self.error = backlog.error
            c.note(f"{handle.namespace!r}: will try again. {backlog.error}")

    def _between_records(self, done: int, _: int) -> None:
        self.done = self._done_before_turn + done
        if self._stopping:
            raise _Stopped
