"""The `eventsourcing` library's recorders, writing within transactions that are not theirs.

Events and their rows must be stored together, and the library's public `insert_events` opens a
transaction of its own. So these call its private inserts, and no other file does.
"""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Any

from eventsourcing.persistence import StoredEvent
from eventsourcing.sqlite import SQLiteApplicationRecorder, SQLiteCursor, SQLiteDatastore

if TYPE_CHECKING:
    from eventsourcing.postgres import PostgresApplicationRecorder


class SQLiteRecorder(SQLiteApplicationRecorder):
    """Writes events on our connections: the library's lack our pragmas and BEGIN IMMEDIATE."""

    def __init__(self) -> None:
        super().__init__(SQLiteDatastore(":memory:", originator_id_type="text"))

    def append(self, db: sqlite3.Connection, events: Sequence[StoredEvent]) -> None:
        """Insert events in the transaction that is open."""
        with closing(db.cursor()) as cursor:
            self._insert_events(SQLiteCursor(cursor), events)


def append_on_postgres(
    recorder: "PostgresApplicationRecorder", cursor: Any, events: Sequence[StoredEvent]
) -> None:
    """Insert events in the cursor's transaction."""
    recorder._insert_stored_events(cursor, events)
