"""The log, the texts and the rows in SQL that SQLite and PostgreSQL both speak."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from copy import copy
from datetime import datetime
from operator import attrgetter
from typing import Any, Self

from eventsourcing.persistence import StoredEvent

from stilltrue.adapters.storage.codec import decode, encode, from_micros, to_micros
from stilltrue.application.ports.storage import Entry, Kind, Query, Row, Texts
from stilltrue.domain.values import ID_LENGTH, Stance, Status

CHUNK = 500
NAMESPACE = f"substr(originator_id, {ID_LENGTH + 2})"
"""An event's namespace: the recorder knows a stream as `id/namespace`."""

# `stored_events` and `texts` are the data. Every other table can be made again from those two.
# An index starts with a column that only the queries meant for it name, so that a planner with no
# statistics can't mistake it for a way to find one record.
SCHEMA = """
CREATE TABLE texts (
    namespace TEXT NOT NULL, id TEXT NOT NULL, slot TEXT NOT NULL, text TEXT NOT NULL,
    PRIMARY KEY (namespace, id, slot));
CREATE TABLE records (
    namespace TEXT NOT NULL, id TEXT NOT NULL, kind TEXT NOT NULL, version INTEGER NOT NULL,
    at BIGINT NOT NULL, source TEXT NOT NULL, changed BIGINT NOT NULL, readable INTEGER NOT NULL,
    pending INTEGER NOT NULL, exhaustive INTEGER NOT NULL, until BIGINT, status TEXT, stance TEXT,
    review INTEGER NOT NULL, document TEXT, fingerprint TEXT, leased BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (namespace, id));
CREATE INDEX records_by_time ON records (kind, namespace, at, id, until, readable, status);
CREATE INDEX records_pending ON records (namespace, at, id) WHERE pending = 1;
CREATE INDEX records_exhaustive ON records (namespace, at, id) WHERE exhaustive = 1;
CREATE INDEX records_review ON records (namespace, at, id) WHERE review = 1;
CREATE INDEX records_document ON records (document) WHERE document IS NOT NULL;
CREATE INDEX records_fingerprint ON records (fingerprint, namespace) WHERE fingerprint IS NOT NULL
"""

_ID = f"substr(originator_id, 1, {ID_LENGTH})"
_COLUMNS = ", ".join(Row._fields)
_UPSERT = (
    "ON CONFLICT (namespace, id) DO UPDATE SET "
    + ", ".join(f"{name} = excluded.{name}" for name in Row._fields[1:])
    + ", leased = records.leased * excluded.pending"
)


def chunks(values: Collection[Any]) -> Iterator[tuple[str, list[Any]]]:
    """Lists short enough for an `IN`, each with its placeholders."""
    items = list(values)
    for start in range(0, len(items), CHUNK):
        chunk = items[start : start + CHUNK]
        yield ", ".join("?" * len(chunk)), chunk


class Tables(ABC):
    """One transaction's view of one namespace. A dialect supplies the first few members."""

    POSITION: str
    """The column of `stored_events` that numbers the log."""
    CONTAINS: str
    """The function that finds a substring."""

    def __init__(self, namespace: str) -> None:
        self.namespace = namespace

    @abstractmethod
    def execute(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        """Run a statement with `?` placeholders, and return its rows as tuples."""

    @abstractmethod
    def insert(
        self, table: str, columns: Sequence[str], rows: Iterable[Sequence[Any]], conflict: str = ""
    ) -> None:
        """Insert any number of rows. `conflict` is an `ON CONFLICT` clause."""

    @abstractmethod
    def insert_events(self, events: Sequence[StoredEvent]) -> None:
        """Hand events to the recorder, within this transaction."""

    def records(self, query: Query) -> str:
        """The table, as `r`. A dialect may say which index serves the query."""
        return "records r"

    def within(self, namespace: str) -> Self:
        """Another namespace, in the same transaction."""
        other = copy(self)
        other.namespace = namespace
        return other

    def namespaces(self) -> list[str]:
        """Every namespace in the log, each found by one step through an index."""
        found = [""]
        sql = f"SELECT {NAMESPACE} FROM stored_events WHERE {NAMESPACE} > ? ORDER BY 1 LIMIT 1"
        while following := self.execute(sql, found[-1:]):
            found += following[0]
        return found[1:]

    def whole_log(self, after: int, limit: int) -> list[tuple[int, str, str, int, str, bytes]]:
        """The next events of all namespaces: position, namespace, id, version, topic and state."""
        return self.execute(
            f"SELECT {self.POSITION}, {NAMESPACE}, {_ID}, originator_version, topic, state "
            f"FROM stored_events WHERE {self.POSITION} > ? ORDER BY 1 LIMIT ?",
            [after, limit],
        )

    def position(self) -> int:
        sql = f"SELECT max({self.POSITION}) FROM stored_events WHERE {NAMESPACE} = ?"
        return int(self.execute(sql, [self.namespace])[0][0] or 0)

    def log(self, after: int, limit: int) -> list[Entry]:
        return self._entries(
            f"{self.POSITION} > ? AND {NAMESPACE} = ? ORDER BY {self.POSITION} LIMIT ?",
            [after, self.namespace, limit],
        )

    def streams(self, ids: Collection[str]) -> dict[str, list[Entry]]:
        found: dict[str, list[Entry]] = {}
        for marks, chunk in chunks([self._stream(id) for id in ids]):
            where = f"originator_id IN ({marks}) ORDER BY originator_id, originator_version"
            for entry in self._entries(where, chunk):
                found.setdefault(entry.id, []).append(entry)
        return found

    def append(self, entries: Sequence[Entry]) -> None:
        self.insert_events(
            [StoredEvent(self._stream(x.id), x.version, *encode(x)) for x in entries]
        )

    def texts(self, ids: Collection[str]) -> dict[str, Texts]:
        found: dict[str, dict[str, str]] = {}
        for marks, chunk in chunks(ids):
            sql = f"SELECT id, slot, text FROM texts WHERE namespace = ? AND id IN ({marks})"
            for id, slot, text in self.execute(sql, [self.namespace, *chunk]):
                found.setdefault(id, {})[slot] = text
        return dict(found)

    def holding(self, text: str) -> list[str]:
        sql = f"SELECT DISTINCT id FROM texts WHERE namespace = ? AND {self.CONTAINS}(text, ?) > 0"
        return [id for (id,) in self.execute(sql, [self.namespace, text])]

    def put_texts(self, texts: Mapping[str, Texts]) -> None:
        rows = ((self.namespace, id, *item) for id in texts for item in texts[id].items())
        self.insert("texts", ("namespace", "id", "slot", "text"), rows)

    def drop_texts(self, ids: Collection[str]) -> None:
        for marks, chunk in chunks(ids):
            sql = f"DELETE FROM texts WHERE namespace = ? AND id IN ({marks})"
            self.execute(sql, [self.namespace, *chunk])

    def rows(self, query: Query, limit: int | None = None) -> list[Row]:
        where, parameters = self.where(query)
        order = "at DESC, id DESC" if query.newest_first else "at, id"
        sql = f"SELECT {_COLUMNS} FROM {self.records(query)} WHERE {where} ORDER BY {order}"
        return [_row(row) for row in self.execute(sql + _limit(limit), parameters)]

    def count(self, query: Query, limit: int | None = None) -> int:
        where, parameters = self.where(query)
        inner = f"SELECT 1 FROM {self.records(query)} WHERE {where}{_limit(limit)}"
        return int(self.execute(f"SELECT count(*) FROM ({inner}) found", parameters)[0][0])

    def put_rows(self, rows: Sequence[Row]) -> None:
        values = (_columns(self.namespace, row) for row in sorted(rows, key=attrgetter("id")))
        self.insert("records", ("namespace", *Row._fields), values, _UPSERT)

    def drop_rows(self) -> None:
        self.execute("DELETE FROM records WHERE namespace = ?", [self.namespace])

    def claim(self, now: datetime, until: datetime) -> Row | None:
        found = self.execute(
            f"SELECT {_COLUMNS} FROM {self.records(Query(pending=True))} "
            "WHERE namespace = ? AND pending = 1 AND leased < ? ORDER BY at, id LIMIT 1",
            [self.namespace, to_micros(now)],
        )
        if not found:
            return None
        sql = "UPDATE records SET leased = ? WHERE namespace = ? AND id = ?"
        self.execute(sql, [to_micros(until), self.namespace, found[0][0]])
        return _row(found[0])

    def where(self, query: Query) -> tuple[str, list[Any]]:
        """The condition on `records r` that a query stands for."""
        terms: list[tuple[Any, ...]] = [("r.namespace = ?", self.namespace)]
        for name in ("kind", "stance", "source", "document", "fingerprint"):
            if (value := getattr(query, name)) is not None:
                terms.append((f"r.{name} = ?", str(value)))
        flags = ("readable", "pending", "exhaustive", "review")
        terms += ((f"r.{name} = 1",) for name in flags if getattr(query, name))
        if query.prefix is not None:
            terms.append(("r.id >= ? AND r.id < ?", query.prefix, query.prefix + "g"))
        if query.since is not None:
            terms.append(("r.at >= ?", to_micros(query.since)))
        if query.through is not None:
            terms.append(("r.at <= ?", to_micros(query.through)))
        if query.ever_inactive:
            terms.append(("(r.version > 1 OR r.until IS NOT NULL)",))
        if query.ever_stance is not None:
            terms.append(("(r.version > 1 OR r.stance = ?)", str(query.ever_stance)))
        if query.statuses is not None:
            marks = ", ".join("?" * len(query.statuses)) or "NULL"
            terms.append((f"r.status IN ({marks})", *map(str, query.statuses)))
        if query.live_at is not None:
            at = to_micros(query.live_at)
            term: tuple[Any, ...] = ("r.at <= ? AND (r.until IS NULL OR r.until >= ?)", at, at)
            if query.or_changed_since is not None:
                term = (f"({term[0]} OR r.changed > ?)", at, at, to_micros(query.or_changed_since))
            terms.append(term)
        if query.after is not None:
            beyond = "<" if query.newest_first else ">"
            terms.append(
                (f"(r.at, r.id) {beyond} (?, ?)", to_micros(query.after[0]), query.after[1])
            )
        return " AND ".join(t[0] for t in terms), [value for t in terms for value in t[1:]]

    def _stream(self, id: str) -> str:
        return f"{id}/{self.namespace}"

    def _entries(self, where: str, parameters: Sequence[Any]) -> list[Entry]:
        columns = f"{_ID}, originator_version, topic, state, {self.POSITION}"
        rows = self.execute(f"SELECT {columns} FROM stored_events WHERE {where}", parameters)
        return [decode(*row) for row in rows]


def _limit(limit: int | None) -> str:
    return "" if limit is None else f" LIMIT {int(limit)}"


def _columns(namespace: str, row: Row) -> tuple[Any, ...]:
    id, kind, version, at, source, changed, readable, pending, exhaustive = row[:9]
    until, status, stance, review, document, fingerprint = row[9:]
    return (
        namespace, id, str(kind), version, to_micros(at), source, to_micros(changed),
        int(readable), int(pending), int(exhaustive), until and to_micros(until),
        status and str(status), stance and str(stance), int(review), document, fingerprint,
    )  # fmt: skip


def _row(columns: Sequence[Any]) -> Row:
    return Row._make(
        None if value is None else read(value)
        for read, value in zip(_READERS, columns, strict=True)
    )


_READERS: tuple[Callable[[Any], object], ...] = (
    *(str, Kind, int, from_micros, str, from_micros, bool, bool, bool),
    *(from_micros, Status, Stance, bool, str, str),
)
