"""Lets a process fork with SQLite stores open.

SQLite keeps its file locks in the process, and a child inherits the record of them but not the
locks. It would then write to a log that the parent, thinking itself alone, deletes. So a fork waits
for the transactions in progress and closes every connection, and each side makes new ones.
"""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Condition, get_ident
from typing import Protocol
from weakref import WeakSet


class Connected(Protocol):
    def disconnect(self) -> None:
        """Close the connections to its file, none of which is in use."""


class _Gate:
    """Threads pass through it to use a connection. A fork shuts it, and waits for them to leave."""

    def __init__(self) -> None:
        self._stores = WeakSet[Connected]()
        self._reset()

    def _reset(self) -> None:
        self._changed = Condition()
        self._inside = Counter[int]()
        """The threads that are inside, each with how many times it has entered."""
        self._forks = 0
        """How many forks are waiting or under way."""

    def watch(self, store: Connected) -> None:
        """Have the store disconnect before each fork."""
        with self._changed:
            self._stores.add(store)

    @contextmanager
    def passing(self) -> Iterator[None]:
        """Hold off any fork while a connection is in use."""
        thread = get_ident()
        with self._changed:
            self._changed.wait_for(lambda: not self._forks or thread in self._inside)
            self._inside[thread] += 1
        try:
            yield
        finally:
            with self._changed:
                self._inside -= Counter([thread])  # Unlike `subtract`, this drops a count of 0.
                self._changed.notify_all()

    def _before(self) -> None:
        self._changed.acquire()
        self._forks += 1
        self._changed.wait_for(lambda: self._inside.keys() <= {get_ident()})
        for store in self._stores:
            store.disconnect()

    def _in_parent(self) -> None:
        self._forks -= 1
        self._changed.notify_all()
        self._changed.release()


GATE = _Gate()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=GATE._before, after_in_parent=GATE._in_parent, after_in_child=GATE._reset
    )
