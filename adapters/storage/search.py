"""The search index in SQL: each passage's vectors, and the words that it shares with few others."""

import math
from abc import abstractmethod
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from hashlib import blake2b
from typing import TYPE_CHECKING, Any

from attrs import evolve

from stilltrue.adapters.storage.tables import Tables, chunks
from stilltrue.application.ports.storage import Hit, Kind, Probe, Query, Row
from stilltrue.domain.errors import ModelError

if TYPE_CHECKING:
    from numpy import float32
    from numpy.typing import NDArray

    Matrix = NDArray[float32]

FEW = 200
"""Up to this many matching records are all scored, with no help from the vector index."""
COMMON = 64
"""A word that more passages than this hold tells nothing, and costs no more to skip."""
WORD_SHARE = 0.25
"""The most that shared words add to a cosine."""
QUERY_WORDS = 100
CONVERTING = 0
"""The stamp of a record that waits because the screen changed. Any other is a position."""
ENDED, REPLACED = "ended", "replaced"
"""A memory that ends has its vectors on one of these shelves, where they crowd out no others."""

# The dialect adds `vectors (seq, namespace, kind, id, part, vector)`, where `seq` is never reused.
# Its `kind` is the shelf, which for any other record is that record's kind.
SCHEMA = """
CREATE INDEX vectors_by_record ON vectors (id, namespace, part);
CREATE INDEX vectors_in_order ON vectors (kind, namespace, seq);
CREATE TABLE words (word BIGINT NOT NULL, seq BIGINT NOT NULL, PRIMARY KEY (word, seq)){compact};
CREATE INDEX words_by_vector ON words (seq);
CREATE TABLE unindexed (
    namespace TEXT NOT NULL, kind TEXT NOT NULL, id TEXT NOT NULL, stamp BIGINT NOT NULL,
    PRIMARY KEY (namespace, id));
CREATE INDEX unindexed_by_kind ON unindexed (kind, namespace, id);
CREATE TABLE screens (namespace TEXT PRIMARY KEY, name TEXT NOT NULL)
"""

_SHELF = (
    f"CASE WHEN r.until IS NULL THEN r.kind WHEN r.replaced = 1 THEN '{REPLACED}' "
    f"ELSE '{ENDED}' END"
)
_UNFINDABLE = (
    "FROM records r WHERE r.namespace = ? AND r.readable = 1 AND NOT EXISTS "
    "(SELECT 1 FROM vectors v WHERE v.namespace = r.namespace AND v.id = r.id) AND NOT EXISTS "
    "(SELECT 1 FROM unindexed u WHERE u.namespace = r.namespace AND u.id = r.id)"
)


class SearchTables(Tables):
    """`Tables` with the search index: a whole `Writer`, once a dialect stores the vectors."""

    @abstractmethod
    def pack(self, vector: "Matrix") -> Any:
        """A unit vector as the `vector` column takes it."""

    @abstractmethod
    def unpack(self, values: Sequence[Any]) -> "Matrix":
        """The vectors that were read from that column."""

    @abstractmethod
    def nearest(self, shelf: str, vectors: "Matrix", count: int) -> list[int]:
        """The `seq` of the vectors closest to any of these: `count`, if there are so many."""

    def shelved(self, shelf: str) -> None:
        """A dialect is told when a shelf has grown."""

    def put_rows(self, rows: Sequence[Row]) -> None:
        super().put_rows(rows)
        for marks, chunk in chunks([row.id for row in rows if row.kind is Kind.MEMORY]):
            for seq, shelf in self.execute(
                f"SELECT v.seq, {_SHELF} FROM vectors v CROSS JOIN records r "
                f"WHERE v.namespace = ? AND v.id IN ({marks}) AND r.namespace = v.namespace "
                f"AND r.id = v.id AND v.kind <> {_SHELF} ORDER BY v.seq",
                [self.namespace, *chunk],
            ):
                self._move(seq, shelf)

    def screen(self) -> str | None:
        found = self.execute("SELECT name FROM screens WHERE namespace = ?", [self.namespace])
        return found[0][0] if found else None

    def unindexed(
        self, kind: Kind, limit: int, ids: Collection[str] | None = None
    ) -> dict[str, int]:
        sql = "SELECT id, stamp FROM unindexed WHERE namespace = ? AND kind = ?"
        found: dict[str, int] = {}
        for marks, chunk in [("", [])] if ids is None else chunks(ids):
            among = marks and f" AND id IN ({marks})"
            found.update(
                self.execute(f"{sql}{among} LIMIT ?", [self.namespace, kind.value, *chunk, limit])
            )
        return found

    def converting(self) -> bool:
        sql = f"SELECT 1 FROM unindexed WHERE namespace = ? AND kind = ? AND stamp = {CONVERTING}"
        return bool(self.execute(f"{sql} LIMIT 1", [self.namespace, Kind.MEMORY.value]))

    def unfindable(self) -> list[str]:
        return [id for (id,) in self.execute(f"SELECT r.id {_UNFINDABLE}", [self.namespace])]

    def vectors(self, id: str) -> list[Sequence[Sequence[float]]]:
        sql = "SELECT part, vector FROM vectors WHERE namespace = ? AND id = ?"
        parts: dict[int, list[Any]] = {}
        for part, vector in self.execute(sql, [self.namespace, id]):
            parts.setdefault(part, []).append(vector)
        return [self.unpack(parts[part]).tolist() for part in sorted(parts)]

    def unindex(self, ids: Collection[str]) -> None:
        stamp = self.position() if ids else 0
        for marks, chunk in chunks(ids):
            where, parameters = f"namespace = ? AND id IN ({marks})", [self.namespace, *chunk]
            self._drop_index(where, parameters)
            self.execute(
                "INSERT INTO unindexed SELECT namespace, kind, id, ? FROM records "
                f"WHERE {where} AND readable = 1",
                [stamp, *parameters],
            )

    def repair_index(self, *, screen: str | None = None) -> None:
        stamp = self.position()
        if screen is not None:
            stamp = stamp if self.screen() in (None, screen) else CONVERTING
            kinds = Kind.MEMORY.value, Kind.OBSERVATION.value, ENDED, REPLACED
            self._drop_index("kind IN (?, ?, ?, ?) AND namespace = ?", [*kinds, self.namespace])
            self.execute("DELETE FROM screens WHERE namespace = ?", [self.namespace])
            self.execute("INSERT INTO screens VALUES (?, ?)", [self.namespace, screen])
        columns = f"r.namespace, r.kind, r.id, {stamp}"
        self.execute(f"INSERT INTO unindexed SELECT {columns} {_UNFINDABLE}", [self.namespace])

    def index(self, id: str, stamp: int, passages: Sequence[Probe]) -> None:
        sql = "DELETE FROM unindexed WHERE namespace = ? AND id = ? AND stamp = ? RETURNING kind"
        for (kind,) in self.execute(sql, [self.namespace, id, stamp]):
            sql = f"SELECT {_SHELF} FROM records r WHERE r.namespace = ? AND r.id = ?"
            ((shelf,),) = self.execute(sql, [self.namespace, id])
            self.shelved(shelf)
            for part, passage in enumerate(passages):
                seqs = [
                    self.execute(
                        "INSERT INTO vectors (namespace, kind, id, part, vector) "
                        "VALUES (?, ?, ?, ?, ?) RETURNING seq",
                        [self.namespace, shelf, id, part, self.pack(vector)],
                    )[0][0]
                    for vector in _unit(passage.vectors)
                ]
                keys = self._keys(kind, passage.words)
                self.insert("words", ("word", "seq"), ((key, seqs[0]) for key in keys))

    def search(self, probe: Probe, query: Query, limit: int) -> list[Hit]:
        assert query.kind is not None
        vectors, bonus = _unit(probe.vectors), self._word_bonus(query.kind, probe.words)
        shared = sorted(bonus, key=bonus.__getitem__, reverse=True)[: 2 * limit + 16]
        rows = [
            row
            for shelf, own in _shelves(query)
            for row in self._candidates(shelf, own, vectors, shared, limit)
        ]
        return self._best(rows, vectors, bonus)[:limit]

    def _candidates(
        self, shelf: str, query: Query, vectors: "Matrix", shared: list[int], limit: int
    ) -> list[Any]:
        """Look ever wider for neighbours that match, until it is less work to score all that do."""
        count, seen, rows = (2 * limit + 16) * (3 if query.keys else 1), set[int](), []
        while (rare := self.rare(query, 4 * count)) is None and self._many(query, count):
            near = set(self.nearest(shelf, vectors, count))
            fresh = near.union(shared) - seen
            seen |= fresh
            rows += self._among(fresh, query)
            if len(near) < count or len({row[1:3] for row in rows if row[0] in near}) >= limit:
                return rows
            count *= 4
        return self._select(self.records(query, rare), *self.where(query, rare))

    def _move(self, seq: int, shelf: str) -> None:
        ((new,),) = self.execute(
            "INSERT INTO vectors (namespace, kind, id, part, vector) SELECT namespace, "
            "CAST(? AS TEXT), id, part, vector FROM vectors WHERE seq = ? RETURNING seq",
            [shelf, seq],
        )
        self.execute("UPDATE words SET seq = ? WHERE seq = ?", [new, seq])
        self.execute("DELETE FROM vectors WHERE seq = ?", [seq])
        self.shelved(shelf)

    def _many(self, query: Query, count: int) -> bool:
        """Whether more than so many may match. Of keys that many hold, most are on live records."""
        most = max(count, FEW)
        return bool(query.keys and not query.ended_by) or self.count(query, most + 1) > most

    def _among(self, seqs: Collection[int], query: Query) -> list[Any]:
        """Every vector of the matching passages that one of these vectors belongs to."""
        where, parameters = self.where(query, rare=())
        tables = "vectors n CROSS JOIN records r"
        joined = f"r.namespace = n.namespace AND r.id = n.id AND v.part = n.part AND {where}"
        return [
            row
            for marks, chunk in chunks(seqs)
            for row in self._select(
                tables, f"n.seq IN ({marks}) AND {joined}", [*chunk, *parameters]
            )
        ]

    def _select(self, tables: str, where: str, parameters: Sequence[Any]) -> list[Any]:
        return self.execute(
            f"SELECT v.seq, v.id, v.part, v.vector FROM {tables} CROSS JOIN vectors v "
            f"WHERE v.namespace = r.namespace AND v.id = r.id AND {where}",
            parameters,
        )

    def _best(self, rows: list[Any], vectors: "Matrix", bonus: dict[int, float]) -> list[Hit]:
        if not rows:
            return []
        stored = self.unpack([row[3] for row in rows])
        check_width(stored.shape[1], vectors)
        best: dict[tuple[str, int], float] = {}
        extra: dict[tuple[str, int], float] = {}
        cosines = (stored @ vectors.T).max(axis=1).tolist()
        for (seq, id, part, _), cosine in zip(rows, cosines, strict=True):
            best[id, part] = max(cosine, best.get((id, part), -1.0))
            extra[id, part] = max(bonus.get(seq, 0), extra.get((id, part), 0))
        hits = (Hit(*key, cosine + extra[key]) for key, cosine in best.items())
        return sorted(hits, key=lambda hit: (-hit.score, hit.id, hit.part))

    def _word_bonus(self, kind: Kind, words: Iterable[str]) -> dict[int, float]:
        """Score passages by the rare words that they share with the probe: the rarer, the more."""
        keys = self._keys(kind.value, sorted(words, key=lambda w: (-len(w), w))[:QUERY_WORDS])
        one = f"SELECT * FROM (SELECT word, seq FROM words WHERE word = ? LIMIT {COMMON + 1}) w"
        postings = self.execute(" UNION ALL ".join([one] * len(keys)), list(keys)) if keys else []
        holders = Counter(word for word, _ in postings)
        weights: dict[int, float] = {}
        for word, seq in postings:
            if holders[word] <= COMMON:
                rarity = 1 - math.log(holders[word]) / math.log(2 * COMMON)
                weights[seq] = weights.get(seq, 0) + rarity
        return {seq: WORD_SHARE * weight / (1 + weight) for seq, weight in weights.items()}

    def _keys(self, kind: str, words: Iterable[str]) -> set[int]:
        salted = (f"{self.namespace}\0{kind}\0{word}".encode() for word in words)
        return {int.from_bytes(blake2b(s, digest_size=8).digest(), signed=True) for s in salted}

    def _drop_index(self, where: str, parameters: Sequence[Any]) -> None:
        self.execute(
            f"DELETE FROM words WHERE seq IN (SELECT seq FROM vectors WHERE {where})", parameters
        )
        self.execute(f"DELETE FROM vectors WHERE {where}", parameters)
        self.execute(f"DELETE FROM unindexed WHERE {where}", parameters)


def _shelves(query: Query) -> list[tuple[str, Query]]:
    """The shelves that may hold what matches, each with its share of the query."""
    if query.kind is not Kind.MEMORY:
        return [(str(query.kind), query)]
    shelves = (Kind.MEMORY.value, False, None), (ENDED, True, False), (REPLACED, True, True)
    return [
        (shelf, evolve(query, ends=ends, replaced=query.replaced if replaced is None else replaced))
        for shelf, ends, replaced in shelves
        if query.ends in (None, ends) and (replaced is None or query.replaced in (None, replaced))
    ]


def _unit(vectors: Sequence[Sequence[float]]) -> "Matrix":
    import numpy as np  # Commands that search nothing start faster without it.

    matrix = np.asarray(vectors, dtype=np.float32)
    if matrix.ndim != 2 or not np.isfinite(matrix).all():
        raise ModelError("The screen must give one vector of finite numbers for each text.")
    unit: Matrix = matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-12)
    return unit


def check_width(stored: int, vectors: "Matrix") -> None:
    """Refuse to compare vectors of two lengths."""
    if stored != vectors.shape[1]:
        raise ModelError(
            f"The screen gives vectors of {vectors.shape[1]} numbers, but those stored under its "
            f"name have {stored}. Rebuild the store with reindex."
        )
