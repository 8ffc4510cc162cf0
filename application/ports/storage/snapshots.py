"""Snapshots, which spare the unit of work from replaying a long record."""

from collections.abc import Collection, Mapping
from datetime import datetime
from typing import NamedTuple, Protocol

from stilltrue.domain.aggregates import MemoryState


class Snapshot(NamedTuple):
    """A memory with a long record, as `abridgement` leaves it, and when it last changed."""

    state: MemoryState
    changed: datetime


class Snapshots(Protocol):
    """Reads snapshots."""

    def snapshots(self, ids: Collection[str] | None) -> dict[str, Snapshot]:
        """The stored snapshots of these memories, by id, or all of them if `ids` is `None`.

        Only a memory with many events has one.
        """


class SnapshotWriter(Protocol):
    """Writes snapshots."""

    def put_snapshots(self, snapshots: Mapping[str, Snapshot | None]) -> None:
        """Store these snapshots, by their memories' ids. `None` drops that memory's snapshot."""
