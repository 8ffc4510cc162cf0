"""The log, the texts and the rows in SQL that SQLite and PostgreSQL both speak."""

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Set
from copy import copy
from datetime import datetime
from operator import attrgetter
from typing import Any, NamedTuple, Self

from eventsourcing.persistence import StoredEvent

from stilltrue.adapters.storage.codec import decode, encode, from_micros, to_micros
from stilltrue.adapters.storage.snapshots import decode_snapshot, encode_snapshot
from stilltrue.application.ports.storage import Entry, Key, Kind, Query, Row, Snapshot, Texts
from stilltrue.domain.values import ID_LENGTH, Stance, Status

CHUNK = 500
RARE = 1_500
"""A key that at most this many records have is rare: a query starts from those records.

For a commoner key, each row is tested instead.
"""
NAMESPACE = f"substr(originator_id, {ID_LENGTH + 2})"
"""SQL for an event's namespace, which is cut from its `originator_id` of `ID/NAMESPACE`."""
ENDLESS = "kind = 'memory' AND until IS NULL"

# `stored_events` and `texts` are the data. Every other table can be made again from those two.
# An index starts with a column that only the queries meant for it name, so that a planner with no
# statistics can't mistake it for a way to find one record.
TEXTS = """
CREATE TABLE texts (
    namespace TEXT NOT NULL, id TEXT NOT NULL, slot TEXT NOT NULL, text TEXT NOT NULL,
    PRIMARY KEY (namespace, id, slot))
"""
RECORDS = """
CREATE TABLE records (
    namespace TEXT NOT NULL, id TEXT NOT NULL, kind TEXT NOT NULL, version INTEGER NOT NULL,
    at BIGINT NOT NULL, source TEXT NOT NULL, changed BIGINT NOT NULL, readable INTEGER NOT NULL,
    pending INTEGER NOT NULL, exhaustive INTEGER NOT NULL, until BIGINT, status TEXT, stance TEXT,
    review INTEGER NOT NULL, document TEXT, fingerprint TEXT, leased BIGINT NOT NULL DEFAULT 0,
    due BIGINT NOT NULL, slotted INTEGER NOT NULL, replaced INTEGER NOT NULL,
    minor INTEGER NOT NULL, PRIMARY KEY (namespace, id));
CREATE INDEX records_by_time ON records (kind, namespace, at, id, until, readable, status);
CREATE INDEX records_pending ON records (namespace, at, id) WHERE pending = 1;
CREATE INDEX records_exhaustive ON records (namespace, at, id) WHERE exhaustive = 1;
CREATE INDEX records_review ON records (namespace, at, id) WHERE review = 1;
CREATE INDEX records_document ON records (document) WHERE document IS NOT NULL;
CREATE INDEX records_fingerprint ON records (fingerprint, namespace) WHERE fingerprint IS NOT NULL
"""
KEYS = f"""
CREATE INDEX records_due ON records (namespace, due) WHERE due > 0;
CREATE INDEX records_endless ON records (namespace, at, id) WHERE {ENDLESS};
CREATE INDEX records_ending ON records (replaced, namespace, until) WHERE until IS NOT NULL;
CREATE INDEX records_waiting ON records (kind, namespace, at, id) WHERE pending = 1;
CREATE TABLE endless (
    namespace TEXT NOT NULL, slotted INTEGER NOT NULL, memories BIGINT NOT NULL,
    PRIMARY KEY (namespace, slotted));
CREATE TABLE record_keys (
    namespace TEXT NOT NULL, key TEXT NOT NULL, id TEXT NOT NULL, PRIMARY KEY (namespace, key, id));
CREATE TABLE snapshots (
    namespace TEXT NOT NULL, id TEXT NOT NULL, state TEXT NOT NULL, PRIMARY KEY (namespace, id))
"""
MINOR = "CREATE INDEX records_minor ON records (namespace, at, id) WHERE minor = 1"
SCHEMA = ";".join([TEXTS, RECORDS, KEYS, MINOR])

_ID = f"substr(originator_id, 1, {ID_LENGTH})"
_ENDLESS_ROW = "r.kind = 'memory' AND r.until IS NULL"
_COLUMNS = ", ".join(Row._fields)
_UPSERT = (
    "ON CONFLICT (namespace, id) DO UPDATE SET "
    + ", ".join(f"{name} = excluded.{name}" for name in Row._fields[1:])
    + ", leased = CASE WHEN excluded.pending = 1 THEN records.leased ELSE 0 END"
)


class RawEntry(NamedTuple):
    """An event as it is stored, in whatever format."""

    id: str
    version: int
    topic: str
    state: bytes
    position: int


def chunks(values: Collection[Any]) -> Iterator[tuple[str, list[Any]]]:
    """Lists short enough for an `IN`, each with its placeholders."""
    items = list(values)
    for start in range(0, len(items), CHUNK):
        chunk = items[start : start + CHUNK]
        yield ", ".join("?" * len(chunk)), chunk


class Tables(ABC):
    """One transaction's view of one namespace. A subclass for each database runs the SQL."""

    POSITION: str
    """The column of `stored_events` that numbers the log."""
    AMONG = "IN ({})"
    """SQL that tests an id against a subquery, written so that the planner starts from that."""

    def __init__(self, namespace: str) -> None:
        self.namespace = namespace
        self._holders: dict[tuple[str, tuple[str, ...], int], int] = {}

    @abstractmethod
    def execute(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        """Run a statement with `?` placeholders, and return its rows as tuples."""

    @abstractmethod
    def execute_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        """Run a statement once for each row of parameters."""

    @abstractmethod
    def insert(
        self, table: str, columns: Sequence[str], rows: Iterable[Sequence[Any]], conflict: str = ""
    ) -> None:
        """Insert any number of rows. `conflict` is an `ON CONFLICT` clause."""

    @abstractmethod
    def insert_events(self, events: Sequence[StoredEvent]) -> None:
        """Hand events to the recorder, within this transaction."""

    @abstractmethod
    def contains(self, column: str, letters: Sequence[str]) -> tuple[str, str]:
        """A condition that the column contains some text, and that condition's parameter.

        Each of `letters` is one letter of the text, in all the cases that it may have: "Aa".
        """

    def records(self, query: Query, rare: tuple[str, ...] | None = None) -> str:
        """The FROM clause for `records r`. A subclass may name the index that suits `query`."""
        return "records r"

    def within(self, namespace: str) -> Self:
        """The tables of another namespace, in the same transaction."""
        other = copy(self)
        other.namespace = namespace
        return other

    def namespaces(self) -> list[str]:
        """Every namespace in the log, each found by one step through an index."""
        names: list[str] = []
        after = ""
        sql = f"SELECT {NAMESPACE} FROM stored_events WHERE {NAMESPACE} > ? ORDER BY 1 LIMIT 1"
        while following := self.execute(sql, [after]):
            ((after,),) = following
            names.append(after)
        return names

    def raw_log(self) -> Iterator[RawEntry]:
        """The namespace's events, undecoded."""
        after = 0
        while rows := self._stored(self._next_page, [after, self.namespace, 10 * CHUNK]):
            page = [RawEntry(*row) for row in rows]
            yield from page
            after = page[-1].position

    def append_raw(self, entries: Iterable[RawEntry]) -> None:
        """Add events without decoding them."""
        self.insert_events(
            [
                StoredEvent(self._stream(raw.id), raw.version, raw.topic, raw.state)
                for raw in entries
            ]
        )

    def replace_events(self, entries: Iterable[Entry]) -> None:
        """Rewrite events in their places. Only a migration may."""
        self.execute_many(
            "UPDATE stored_events SET topic = ?, state = ? "
            "WHERE originator_id = ? AND originator_version = ?",
            ((*encode(entry), self._stream(entry.id), entry.version) for entry in entries),
        )

    def position(self) -> int:
        sql = f"SELECT max({self.POSITION}) FROM stored_events WHERE {NAMESPACE} = ?"
        return int(self.execute(sql, [self.namespace])[0][0] or 0)

    def log(self, after: int, limit: int) -> list[Entry]:
        return self._entries(self._next_page, [after, self.namespace, limit])

    def streams(self, ids: Collection[str]) -> dict[str, list[Entry]]:
        found: dict[str, list[Entry]] = {}
        for marks, chunk in chunks([self._stream(id) for id in ids]):
            where = f"originator_id IN ({marks}) ORDER BY originator_id, originator_version"
            for entry in self._entries(where, chunk):
                found.setdefault(entry.id, []).append(entry)
        return found

    def append(self, entries: Sequence[Entry]) -> None:
        self.insert_events(
            [
                StoredEvent(self._stream(entry.id), entry.version, *encode(entry))
                for entry in entries
            ]
        )

    def texts(self, ids: Collection[str]) -> dict[str, Texts]:
        found: dict[str, Texts] = {}
        for marks, chunk in chunks(ids):
            found |= self._texts(f"id IN ({marks})", chunk)
        return found

    def texts_between(self, first: str, last: str) -> dict[str, Texts]:
        return self._texts("id BETWEEN ? AND ?", [first, last])

    def snapshots(self, ids: Collection[str] | None) -> dict[str, Snapshot]:
        sql = "SELECT id, state FROM snapshots WHERE namespace = ?"
        if ids is None:
            rows = self.execute(sql, [self.namespace])
        else:
            rows = []
            for marks, chunk in chunks(ids):
                rows += self.execute(f"{sql} AND id IN ({marks})", [self.namespace, *chunk])
        return {id: decode_snapshot(id, state) for id, state in rows}

    def texts_of_sayings(self, id: str, numbers: Collection[int]) -> Texts:
        sql = "SELECT slot, text FROM texts WHERE namespace = ? AND id = ?"
        record = [self.namespace, id]
        # ";" sorts next after ":", so these two ranges hold every slot but the `source:N`.
        found = self.execute(
            f"{sql} AND slot < 'source:' UNION ALL {sql} AND slot >= 'source;'", [*record, *record]
        )
        for marks, chunk in chunks([f"source:{number}" for number in numbers if number > 1]):
            found += self.execute(f"{sql} AND slot IN ({marks})", [*record, *chunk])
        return dict(found)

    def all_texts(self, after: tuple[str, str], limit: int) -> list[tuple[str, str, str]]:
        return self.execute(
            "SELECT id, slot, text FROM texts WHERE namespace = ? AND (id, slot) > (?, ?) "
            "ORDER BY id, slot LIMIT ?",
            [self.namespace, *after, limit],
        )

    def from_source(self, source: str) -> list[tuple[str, int]]:
        sql = (
            "SELECT id, slot FROM texts WHERE namespace = ? AND substr(slot, 1, 6) = ? AND text = ?"
        )
        found = self.execute(sql, [self.namespace, "source", source])
        # The slot of the first event's source is `source`, and that of the Nth is `source:N`.
        return [(id, int(slot.partition(":")[2] or 1)) for id, slot in found]

    def keyed(self, keys: Collection[str] | Key) -> dict[str, list[str]]:
        if isinstance(keys, Key):
            # ";" sorts next after ":", so this range holds every key that starts with `SORT:`.
            conditions = [("key > ? AND key < ?", [f"{keys}:", f"{keys};"])]
        else:
            conditions = [(f"key IN ({marks})", chunk) for marks, chunk in chunks(keys)]
        found: dict[str, list[str]] = {}
        for where, values in conditions:
            sql = f"SELECT key, id FROM record_keys WHERE namespace = ? AND {where}"
            for key, id in self.execute(sql, [self.namespace, *values]):
                found.setdefault(key, []).append(id)
        return found

    def tag_names(self) -> list[str]:
        """The names of the metadata fields that records are tagged with.

        A tag's key is `t:NAME:VALUE`, so one index lookup for each name skips all its values.
        """
        names = []
        after = f"{Key.TAG}:"
        sql = (
            "SELECT key FROM record_keys WHERE namespace = ? AND key > ? AND key < ? "
            "ORDER BY key LIMIT 1"
        )
        while following := self.execute(sql, [self.namespace, after, f"{Key.TAG};"]):
            ((tag,),) = following
            name = tag.split(":")[1]
            names.append(name)
            after = Key.TAG.of(f"{name};")  # This sorts after every `t:NAME:VALUE`.
        return names

    def put_texts(self, texts: Mapping[str, Texts]) -> None:
        rows = ((self.namespace, id, *item) for id in texts for item in texts[id].items())
        replace = "ON CONFLICT (namespace, id, slot) DO UPDATE SET text = excluded.text"
        self.insert("texts", ("namespace", "id", "slot", "text"), rows, replace)

    def drop_texts(self, ids: Collection[str]) -> None:
        self._delete("texts", ids)

    def rows(self, query: Query, limit: int | None = None) -> list[Row]:
        where, parameters = self.where(query)
        order = "at DESC, id DESC" if query.newest_first else "at, id"
        sql = f"SELECT {_COLUMNS} FROM {self.records(query)} WHERE {where} ORDER BY {order}"
        return [_row(row) for row in self.execute(sql + _limit(limit), parameters)]

    def count(self, query: Query, limit: int | None = None) -> int:
        where, parameters = self.where(query)
        inner = f"SELECT 1 FROM {self.records(query)} WHERE {where}{_limit(limit)}"
        return int(self.execute(f"SELECT count(*) FROM ({inner}) found", parameters)[0][0])

    def pending_since(self) -> datetime | None:
        pending = Query(pending=True)
        where, parameters = self.where(pending)
        sql = f"SELECT min(changed) FROM {self.records(pending)} WHERE {where}"
        ((since,),) = self.execute(sql, parameters)
        return None if since is None else from_micros(since)

    def sources(self, query: Query, limit: int) -> list[str]:
        where, parameters = self.where(query)
        sql = (
            f"SELECT source FROM {self.records(query)} WHERE {where} AND source <> '' "
            f"GROUP BY source ORDER BY count(*) DESC, source{_limit(limit)}"
        )
        return [source for (source,) in self.execute(sql, parameters)]

    def put_rows(self, rows: Sequence[Row]) -> None:
        memories = [row for row in rows if row.kind is Kind.MEMORY]
        change = Counter(int(row.slotted) for row in memories if row.until is None)
        for marks, chunk in chunks([row.id for row in memories]):
            sql = f"SELECT slotted, {ENDLESS} FROM records WHERE namespace = ? AND id IN ({marks})"
            before = self.execute(sql, [self.namespace, *chunk])
            change.subtract(slotted for slotted, was_endless in before if was_endless)
        values = ((self.namespace, *_columns(row)) for row in sorted(rows, key=attrgetter("id")))
        self.insert("records", ("namespace", *Row._fields), values, _UPSERT)
        self._add_to_endless(change)

    def count_endless(self, *, unslotted: bool = False) -> int:
        sql = "SELECT memories FROM endless WHERE namespace = ? AND slotted <= ?"
        counts = self.execute(sql, [self.namespace, 0 if unslotted else 1])
        return sum(count for (count,) in counts)

    def put_snapshots(self, snapshots: Mapping[str, Snapshot | None]) -> None:
        rows = (
            (self.namespace, id, encode_snapshot(each)) for id, each in snapshots.items() if each
        )
        replace = "ON CONFLICT (namespace, id) DO UPDATE SET state = excluded.state"
        self.insert("snapshots", ("namespace", "id", "state"), rows, replace)
        self._delete("snapshots", [id for id, each in snapshots.items() if each is None])

    def put_keys(self, keys: Collection[tuple[str, str]]) -> None:
        rows = ((self.namespace, *key) for key in sorted(keys))
        self.insert("record_keys", ("namespace", "key", "id"), rows, "ON CONFLICT DO NOTHING")

    def drop_keys(self, keys: Collection[tuple[str, str]]) -> None:
        sql = "DELETE FROM record_keys WHERE namespace = ? AND key = ? AND id = ?"
        if keys:
            self.execute_many(sql, ((self.namespace, *key) for key in keys))

    def reset(self, rows: Sequence[Row], keys: Set[tuple[str, str]]) -> None:
        """Make these the only rows and keys, writing just what differs, and drop all snapshots."""
        sql = f"SELECT {_COLUMNS} FROM records WHERE namespace = ?"
        stored = {found[0]: found for found in self.execute(sql, [self.namespace])}
        self.put_rows([row for row in rows if stored.get(row.id) != _columns(row)])
        self._delete("records", stored.keys() - {row.id for row in rows})
        sql = "SELECT key, id FROM record_keys WHERE namespace = ?"
        held = set(self.execute(sql, [self.namespace]))
        self.put_keys(keys - held)
        self.drop_keys(held - keys)
        for table in ("snapshots", "endless"):
            self.execute(f"DELETE FROM {table} WHERE namespace = ?", [self.namespace])
        endless = (row for row in rows if row.kind is Kind.MEMORY and row.until is None)
        self._add_to_endless(Counter(int(row.slotted) for row in endless))

    def claim(self, now: datetime, until: datetime, *, newest: bool = False) -> str | None:
        order = "at DESC, id DESC" if newest else "at, id"
        found = self.execute(
            f"SELECT id FROM {self.records(Query(pending=True))} "
            f"WHERE namespace = ? AND pending = 1 AND leased < ? ORDER BY {order} LIMIT 1",
            [self.namespace, to_micros(now)],
        )
        if not found:
            return None
        id: str = found[0][0]
        self.lease([id], now, until)
        return id

    def lease(self, ids: Collection[str], now: datetime, until: datetime) -> set[str]:
        leased: set[str] = set()
        for marks, chunk in chunks(ids):
            rows = self.execute(
                f"UPDATE records SET leased = ? WHERE namespace = ? AND id IN ({marks}) "
                "AND pending > 0 AND leased < ? RETURNING id",
                [to_micros(until), self.namespace, *chunk, to_micros(now)],
            )
            leased.update(id for (id,) in rows)
        return leased

    def holders(self, keys: tuple[str, ...], limit: int) -> int:
        """How many records have one of these keys, up to `limit`. It is cached, so may be stale."""
        asked = self.namespace, keys, limit
        if asked not in self._holders:
            inner = f"SELECT 1 FROM record_keys WHERE namespace = ? AND key IN ({_marks(keys)})"
            sql = f"SELECT count(*) FROM ({inner}{_limit(limit)}) found"
            self._holders[asked] = self.execute(sql, [self.namespace, *keys])[0][0]
        return self._holders[asked]

    def rare(self, query: Query, most: int = 0) -> tuple[str, ...] | None:
        """The group in `query.keys` that the fewest records have, for the query to start from.

        `None` if every group is held by more records than both `RARE` and `most`.
        """
        most = max(RARE, most)
        counts = {keys: self.holders(keys, most + 1) for keys in query.keys}
        rare = [keys for keys, count in counts.items() if count <= most]
        return min(rare, key=lambda keys: counts[keys], default=None)

    def where(self, query: Query, rare: tuple[str, ...] | None = None) -> tuple[str, list[Any]]:
        """The condition on `records r` that a query stands for, and its parameters.

        The database is to start from the records that have the `rare` group of keys, and test
        those for the other groups. By default that is the rarest group, if any is rare.
        """
        conditions: list[str] = []
        parameters: list[Any] = []

        def require(condition: str, *values: object) -> None:
            conditions.append(condition)
            parameters.extend(values)

        require("r.namespace = ?", self.namespace)
        for name in ("kind", "stance", "source", "document", "fingerprint"):
            if (value := getattr(query, name)) is not None:
                require(f"r.{name} = ?", str(value))
        for name in ("readable", "pending", "exhaustive", "review"):
            if getattr(query, name):
                require(f"r.{name} = 1")
        if query.prefix is not None:  # Ids are hexadecimal, so "g" sorts after any digit of one.
            require("r.id >= ? AND r.id < ?", query.prefix, query.prefix + "g")
        if query.since is not None:
            require("r.at >= ?", to_micros(query.since))
        if query.through is not None:
            require("r.at <= ?", to_micros(query.through))
        if query.due_by is not None:
            require("r.due > 0 AND r.due <= ?", to_micros(query.due_by))
        if query.ended_by is not None:
            require("r.until <= ?", to_micros(query.ended_by))
        if query.ends is not None:
            require("r.until IS NOT NULL" if query.ends else _ENDLESS_ROW)
        if query.replaced is not None:
            require("r.replaced = ?", int(query.replaced))
        if query.minor is not None:
            require(f"r.minor = {int(query.minor)}")
        if query.not_pending:
            require("r.pending = 0")
        if query.unslotted:
            require("r.slotted = 0")
        if query.sources is not None:
            require(f"r.source IN ({_marks(query.sources)})", *query.sources)
        if query.source_contains is not None:
            require(*self.contains("r.source", [_cases(each) for each in query.source_contains]))
        if query.ever_inactive:
            require("(r.version > 1 OR r.until IS NOT NULL)")
        if query.ever_stance is not None:
            require("(r.version > 1 OR r.stance = ?)", str(query.ever_stance))
        if query.statuses is not None:
            require(f"r.status IN ({_marks(query.statuses)})", *map(str, query.statuses))
        if query.live_at is not None:
            start, end = to_micros(query.live_at), to_micros(query.live_until or query.live_at)
            lasts = "r.until >= ?" if query.ends else "(r.until IS NULL OR r.until >= ?)"
            was_live = f"r.at <= ? AND {lasts}"
            if query.or_changed_since is None:
                require(was_live, end, start)
            else:
                changed_since = to_micros(query.or_changed_since)
                require(f"({was_live} OR r.changed > ?)", end, start, changed_since)
        if query.after is not None:
            at, id = query.after
            beyond = "<" if query.newest_first else ">"
            require(f"(r.at, r.id) {beyond} (?, ?)", to_micros(at), id)
        if rare is None:
            rare = self.rare(query)
        for keys in query.keys:  # Last, since they cost the most.
            holders = f"FROM record_keys k WHERE k.namespace = ? AND k.key IN ({_marks(keys)})"
            if keys == rare:
                has_key = "r.id " + self.AMONG.format(f"SELECT k.id {holders}")
            else:  # The limit keeps the planner from making this a join, and starting from it.
                has_key = f"(SELECT 1 {holders} AND k.id = r.id LIMIT 1) = 1"
            require(has_key, self.namespace, *keys)
        return " AND ".join(conditions), parameters

    def _texts(self, where: str, parameters: Sequence[Any]) -> dict[str, Texts]:
        found: dict[str, dict[str, str]] = defaultdict(dict)
        sql = f"SELECT id, slot, text FROM texts WHERE namespace = ? AND {where}"
        for id, slot, text in self.execute(sql, [self.namespace, *parameters]):
            found[id][slot] = text
        return dict(found)

    def _add_to_endless(self, change: Mapping[int, int]) -> None:
        """Add `change` to the table `endless`, which counts the memories that have no end date.

        Its key is 1 for the memories in a slot, and 0 for the others.
        """
        rows = ((self.namespace, slotted, added) for slotted, added in change.items() if added)
        add = "DO UPDATE SET memories = endless.memories + excluded.memories"
        columns = "namespace", "slotted", "memories"
        self.insert("endless", columns, rows, f"ON CONFLICT (namespace, slotted) {add}")

    def _delete(self, table: str, ids: Collection[str]) -> None:
        for marks, chunk in chunks(ids):
            sql = f"DELETE FROM {table} WHERE namespace = ? AND id IN ({marks})"
            self.execute(sql, [self.namespace, *chunk])

    def _stream(self, id: str) -> str:
        return f"{id}/{self.namespace}"

    @property
    def _next_page(self) -> str:
        """The condition for a page of the log. It takes a position, a namespace and a limit."""
        return f"{self.POSITION} > ? AND {NAMESPACE} = ? ORDER BY {self.POSITION} LIMIT ?"

    def _entries(self, where: str, parameters: Sequence[Any]) -> list[Entry]:
        return [decode(*row) for row in self._stored(where, parameters)]

    def _stored(self, where: str, parameters: Sequence[Any]) -> list[Any]:
        columns = f"{_ID}, originator_version, topic, state, {self.POSITION}"
        return self.execute(f"SELECT {columns} FROM stored_events WHERE {where}", parameters)


def _cases(letter: str) -> str:
    """A letter in all its cases. Neither database can be relied on to fold more than ASCII."""
    cases = {letter, letter.lower(), letter.upper(), letter.upper().lower()}
    return "".join(sorted(each for each in cases if len(each) == 1))


def _marks(values: Collection[Any]) -> str:
    return ", ".join("?" * len(values)) or "NULL"


def _limit(limit: int | None) -> str:
    return "" if limit is None else f" LIMIT {int(limit)}"


def _columns(row: Row) -> tuple[Any, ...]:
    """A row as the table `records` holds it, in the order of its fields."""
    return (
        row.id,
        str(row.kind),
        row.version,
        to_micros(row.at),
        row.source,
        to_micros(row.changed),
        int(row.readable),
        int(row.pending),
        int(row.exhaustive),
        to_micros(row.until) if row.until else None,
        str(row.status) if row.status else None,
        str(row.stance) if row.stance else None,
        int(row.review),
        row.document,
        row.fingerprint,
        to_micros(row.due) if row.due else 0,
        int(row.slotted),
        int(row.replaced),
        int(row.minor),
    )


def _row(columns: Sequence[Any]) -> Row:
    """The reverse of `_columns`."""
    stored: Any = Row(*columns)  # This gives the columns their names, but not yet their types.
    return Row(
        id=stored.id,
        kind=Kind(stored.kind),
        version=stored.version,
        at=from_micros(stored.at),
        source=stored.source,
        changed=from_micros(stored.changed),
        readable=bool(stored.readable),
        pending=bool(stored.pending),
        exhaustive=bool(stored.exhaustive),
        until=None if stored.until is None else from_micros(stored.until),
        status=None if stored.status is None else Status(stored.status),
        stance=None if stored.stance is None else Stance(stored.stance),
        review=bool(stored.review),
        document=stored.document,
        fingerprint=stored.fingerprint,
        due=from_micros(stored.due) if stored.due else None,
        slotted=bool(stored.slotted),
        replaced=bool(stored.replaced),
        minor=bool(stored.minor),
    )
