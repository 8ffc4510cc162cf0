"""The log: every event, in the order recorded. It is only ever added to."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Protocol

from attrs import frozen

from stilltrue.domain.events import Event


@frozen
class Entry:
    """An event in its place: the `version`th of record `id`, and at `position` in the log.

    `by` is who decided or retracted. It is kept beside the log, so only `Store.log` gives it.
    """

    id: str
    version: int
    recorded_at: datetime
    event: Event
    position: int = 0
    by: str | None = None


class Log(Protocol):
    """Reads events, by record or by position."""

    def position(self) -> int:
        """The log's latest position. Whatever is appended later has a higher one."""

    def log(self, after: int, limit: int) -> list[Entry]:
        """Up to `limit` of the namespace's entries `after` a position, oldest first.

        No entry may later appear at or before a position that has already been read.
        """

    def streams(self, ids: Collection[str]) -> dict[str, list[Entry]]:
        """The entries of each of these records that exists, oldest first."""


class LogWriter(Protocol):
    """Adds events."""

    def append(self, entries: Sequence[Entry]) -> None:
        """Add to the log."""
