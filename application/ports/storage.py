"""The port to storage: the log, the texts beside it, and the projections written with it."""

from collections.abc import Collection, Mapping, Sequence, Set
from contextlib import AbstractContextManager
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple, Protocol

from attrs import frozen

from stilltrue.domain.aggregates import MemoryState
from stilltrue.domain.events import Event
from stilltrue.domain.values import Stance, Status

Texts = Mapping[str, str]
"""One record's texts and names by slot, such as `text` and `speaker`.

What came with a later event has that event's version in its slot: `source:4`, `by:7`, `why:7`.
"""


@frozen
class Entry:
    """An event in its place: the `version`th of record `id`, and at `position` in the log."""

    id: str
    version: int
    recorded_at: datetime
    event: Event
    position: int = 0


class Snapshot(NamedTuple):
    """A memory with a long record, as `abridgement` leaves it, and when it last changed."""

    state: MemoryState
    changed: datetime


class Kind(StrEnum):
    """What a record is."""

    MEMORY = "memory"
    OBSERVATION = "observation"
    TURN = "turn"
    REFUSAL = "refusal"
    NOTE = "note"


class Key(StrEnum):
    """The sorts of key that lead to records. Only a tag is dropped when its record is erased."""

    ITEM = "i"
    COPY = "w"
    SLOT = "s"
    CONVERSATION = "c"
    MESSAGE = "m"
    ERASED_TURN = "e"
    EXPIRED_OPENING = "o"
    PIN = "p"
    TAG = "t"

    def of(self, name: str) -> str:
        """The key of this sort."""
        return f"{self}:{name}"


class Row(NamedTuple):
    """The projection of one record, which exists so that it can be found.

    A memory was live at no time outside `at` to `until`. `status` leaves a time to live running:
    a live memory whose `until` has passed is expired, and a frozen one with `review` may have
    lapsed. An observation's `at` is the last time at which it may have been said. `due` is when
    a memory is to be erased, and when a turn that may be was stored. One that
    ends is `replaced` if nothing is to be said of it then: it has a successor, or is forgotten.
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


@frozen
class Probe:
    """One passage of a record or a query, as it is searched: by its vectors and by its words."""

    vectors: Sequence[Sequence[float]]
    words: frozenset[str]


class Hit(NamedTuple):
    """The `part`th passage of record `id`. `score` is its best cosine plus a share for words."""

    id: str
    part: int
    score: float


class StorageView(Protocol):
    """One consistent view of one namespace."""

    namespace: str

    def position(self) -> int:
        """The end of the log."""

    def log(self, after: int, limit: int) -> list[Entry]:
        """The namespace's next entries. One never appears behind a position already read."""

    def streams(self, ids: Collection[str]) -> dict[str, list[Entry]]:
        """The entries of each of these records that exists, oldest first."""

    def texts(self, ids: Collection[str]) -> dict[str, Texts]:
        """The texts of each of these records that has any."""

    def texts_between(self, first: str, last: str) -> dict[str, Texts]:
        """The same for every record with an id from one to the other."""

    def snapshots(self, ids: Collection[str] | None) -> dict[str, Snapshot]:
        """The snapshot of each of these records, or of all, that has one."""

    def texts_of_sayings(self, id: str, numbers: Collection[int]) -> Texts:
        """A memory's texts, less the sources of its other sayings."""

    def all_texts(self, after: tuple[str, str], limit: int) -> list[tuple[str, str, str]]:
        """The id, slot and text of the next texts, in order of id and slot."""

    def from_source(self, source: str) -> list[tuple[str, int]]:
        """The record and version of each event that came from this source."""

    def keyed(self, keys: Collection[str] | Key) -> dict[str, list[str]]:
        """The records that have had each of these keys, or each key of one sort."""

    def tag_names(self) -> list[str]:
        """The fields that any memory has a tag for."""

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

    def screen(self) -> str | None:
        """The screen that made the stored vectors."""

    def unindexed(
        self, kind: Kind, limit: int, ids: Collection[str] | None = None
    ) -> dict[str, int]:
        """The records that wait to be embedded, each with the stamp of its request."""

    def converting(self) -> bool:
        """Whether a memory still waits to be embedded again, after a change of screen."""

    def unfindable(self) -> list[str]:
        """The readable records that have no vectors, and aren't waiting for any."""

    def vectors(self, id: str) -> list[Sequence[Sequence[float]]]:
        """The stored vectors of each passage of a record."""

    def search(self, probe: Probe, query: Query, limit: int) -> list[Hit]:
        """The closest passages of the matching records of `query.kind`, best first."""


class Writer(StorageView, Protocol):
    """A transaction. A namespace has one at a time, and all of it is durable or none of it."""

    def append(self, entries: Sequence[Entry]) -> None:
        """Add to the log."""

    def put_rows(self, rows: Sequence[Row]) -> None:
        """Add or replace rows."""

    def put_snapshots(self, snapshots: Mapping[str, Snapshot | None]) -> None:
        """Add, replace or drop snapshots."""

    def put_keys(self, keys: Collection[tuple[str, str]]) -> None:
        """Note that each key has been that record's."""

    def drop_keys(self, keys: Collection[tuple[str, str]]) -> None:
        """Take each key from that record."""

    def reset(self, rows: Sequence[Row], keys: Set[tuple[str, str]]) -> None:
        """Make these the only rows and keys, and drop every snapshot."""

    def put_texts(self, texts: Mapping[str, Texts]) -> None:
        """Add or replace texts."""

    def drop_texts(self, ids: Collection[str]) -> None:
        """Destroy these records' texts."""

    def unindex(self, ids: Collection[str]) -> None:
        """Drop these records' vectors and words, and have the readable ones wait for new ones."""

    def repair_index(self, *, screen: str | None = None) -> None:
        """Have each readable record with no vectors wait for some. A `screen` drops them all."""

    def index(self, id: str, stamp: int, passages: Sequence[Probe]) -> None:
        """Store a record's vectors and words, unless its request is no longer the one stamped."""

    def claim(self, now: datetime, until: datetime) -> Row | None:
        """Lease the earliest pending record that nobody holds."""

    def lease(self, ids: Collection[str], now: datetime, until: datetime) -> set[str]:
        """Lease, and return, those of these records that are pending and that nobody holds."""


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
        """Clear what was dropped out of the files, as far as the database allows."""

    def close(self) -> None:
        """Release every connection."""
