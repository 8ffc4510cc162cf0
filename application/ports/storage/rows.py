"""The rows and keys that records are found by. They can be made again from the log and texts."""

from collections.abc import Collection, Sequence, Set
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple, Protocol

from attrs import frozen

from stilltrue.domain.values import Stance, Status


class Kind(StrEnum):
    """What a record is."""

    MEMORY = "memory"
    OBSERVATION = "observation"
    TURN = "turn"
    REFUSAL = "refusal"
    NOTE = "note"


class Key(StrEnum):
    """The sorts of key that lead to records. Tags and aliases go when their record is erased."""

    ITEM = "i"
    COPY = "w"
    SLOT = "s"
    CONVERSATION = "c"
    MESSAGE = "m"
    NEXT_TURN = "n"
    ERASED_TURN = "e"
    EXPIRED_OPENING = "o"
    TAG = "t"
    ALIAS = "a"
    PIN = "p"

    def of(self, name: str) -> str:
        """The key of this sort for a name: `Key.SLOT.of("ab")` is "s:ab"."""
        return f"{self}:{name}"


class Row(NamedTuple):
    """The projection of one record, which exists so that it can be found.

    A memory was live at no time outside `at` to `until`. `status` leaves a time to live running:
    a live memory whose `until` has passed is expired, and a frozen one with `review` may have
    lapsed. An observation's `at` is the last time at which it may have been said. A memory's
    `due` is when it is to be erased. A turn's is when it last changed, if it may be erased for its
    age. A memory is `replaced` if it ends with a successor or is forgotten, so that a recall
    doesn't list it as ended.
    A `minor` memory is a remark that neither replaces nor disputes another.
    """

    id: str
    kind: Kind
    version: int
    at: datetime
    source: str
    changed: datetime
    readable: bool = True
    pending: bool = False
    exhaustive: bool = False
    until: datetime | None = None
    status: Status | None = None
    stance: Stance | None = None
    review: bool = False
    document: str | None = None
    fingerprint: str | None = None
    due: datetime | None = None
    slotted: bool = False
    replaced: bool = False
    minor: bool = False


@frozen(kw_only=True)
class Query:
    """Which rows are wanted. Every field that is set must match.

    `live_at` keeps the memories that may have been live then, or from then to `live_until`, and
    with `or_changed_since` also those that have changed since that time.
    `after` is the `(at, id)` that the last page ended on.
    `ever_inactive` and `ever_stance` keep the memories that may have been so at some time: one with
    a single event and no time to live has always been active, with the stance that it has now.
    `ends` keeps the memories that have an `until`, or those that have none.
    A record must have one key of each group in `keys`. `source_contains` ignores letter case.
    """

    kind: Kind | None = None
    prefix: str | None = None
    since: datetime | None = None
    through: datetime | None = None
    live_at: datetime | None = None
    live_until: datetime | None = None
    ended_by: datetime | None = None
    ends: bool | None = None
    replaced: bool | None = None
    minor: bool | None = None
    keys: tuple[tuple[str, ...], ...] = ()
    sources: tuple[str, ...] | None = None
    unslotted: bool = False
    due_by: datetime | None = None
    or_changed_since: datetime | None = None
    statuses: tuple[Status, ...] | None = None
    stance: Stance | None = None
    ever_inactive: bool = False
    ever_stance: Stance | None = None
    source: str | None = None
    source_contains: str | None = None
    document: str | None = None
    fingerprint: str | None = None
    readable: bool = False
    pending: bool = False
    not_pending: bool = False
    exhaustive: bool = False
    review: bool = False
    after: tuple[datetime, str] | None = None
    newest_first: bool = False


class Rows(Protocol):
    """Finds and counts records."""

    def rows(self, query: Query, limit: int | None = None) -> list[Row]:
        """The matching rows, in order of `(at, id)`."""

    def count(self, query: Query, limit: int | None = None) -> int:
        """How many rows match, counting no further than `limit`."""

    def count_endless(self, *, unslotted: bool = False) -> int:
        """How many memories have no `until`. It takes no longer for there being many."""

    def pending_since(self) -> datetime | None:
        """The earliest of the times at which each pending record last changed."""

    def sources(self, query: Query, limit: int) -> list[str]:
        """The sources of the matching rows, the commonest first."""

    def keyed(self, keys: Collection[str] | Key) -> dict[str, list[str]]:
        """The records that have had each of these keys, or each key of one sort."""

    def tag_names(self) -> list[str]:
        """The names of the fields that a filter can find some memory by, such as `speaker`."""


class RowWriter(Protocol):
    """Keeps the rows and keys in step with the log."""

    def put_rows(self, rows: Sequence[Row]) -> None:
        """Add or replace rows."""

    def put_keys(self, keys: Collection[tuple[str, str]]) -> None:
        """Store these pairs of a key and a record's id, for `keyed` to find."""

    def drop_keys(self, keys: Collection[tuple[str, str]]) -> None:
        """Delete these pairs of a key and a record's id."""

    def reset(self, rows: Sequence[Row], keys: Set[tuple[str, str]]) -> None:
        """Make these the only rows and keys, and drop every snapshot."""
