"""The port to storage. Each module here is one part of it, and a transaction offers them all.

To add a database, implement `Storage` in `adapters/storage/`. Its `read` gives a `StorageView` of
one namespace, and its `write` a `Writer`. Only `log` and `texts` are the data: `rebuild` makes the
rest again. A database that speaks SQL can extend `SearchTables`, which has all six parts, and
supply just its abstract methods, as `sqlite_tables.py` does.

Then add it to `BACKENDS` in `tests/adapters/storage/support.py`, which runs the contract tests on
it, and to `adapters/wiring.py`, which opens it. See `docs/architecture.md`.
"""

from contextlib import AbstractContextManager
from typing import Protocol

from stilltrue.application.ports.storage.leases import LeaseWriter
from stilltrue.application.ports.storage.log import Entry, Log, LogWriter
from stilltrue.application.ports.storage.rows import Key, Kind, Query, Row, Rows, RowWriter
from stilltrue.application.ports.storage.search import (
    Hit,
    Probe,
    SearchIndex,
    SearchIndexWriter,
    TermMatches,
)
from stilltrue.application.ports.storage.snapshots import Snapshot, Snapshots, SnapshotWriter
from stilltrue.application.ports.storage.texts import Texts, TextStore, TextWriter

__all__ = [
    "Entry",
    "Hit",
    "Key",
    "Kind",
    "LeaseWriter",
    "Log",
    "LogWriter",
    "Probe",
    "Query",
    "Row",
    "RowWriter",
    "Rows",
    "SearchIndex",
    "SearchIndexWriter",
    "Snapshot",
    "SnapshotWriter",
    "Snapshots",
    "Storage",
    "StorageView",
    "TermMatches",
    "TextStore",
    "TextWriter",
    "Texts",
    "Writer",
]


class StorageView(Log, TextStore, Rows, SearchIndex, Snapshots, Protocol):
    """One consistent view of one namespace."""

    namespace: str


class Writer(
    StorageView,
    LogWriter,
    TextWriter,
    RowWriter,
    SearchIndexWriter,
    SnapshotWriter,
    LeaseWriter,
    Protocol,
):
    """A transaction. A namespace has one at a time, and all of it is durable or none of it."""


class Storage(Protocol):
    """Where records are kept. Threads may share one. Failures are `StorageError`s."""

    @property
    def read_only(self) -> bool:
        """Whether `write` would refuse."""

    def read(self, namespace: str) -> AbstractContextManager[StorageView]:
        """Open a view that no writer changes."""

    def write(self, namespace: str) -> AbstractContextManager[Writer]:
        """Open a transaction, which commits unless it raises."""

    def namespaces(self) -> list[str]:
        """The namespaces that hold records."""

    def scrub(self) -> None:
        """Clear erased texts out of the database's files, as far as the database allows."""

    def close(self) -> None:
        """Release every connection."""
