"""The search index in SQL: each passage's vectors, and the words that it shares with few others.

A namespace's vectors are kept in groups, called shelves, that are searched apart: one for
observations, one for memories with no end date, and `ENDED` and `REPLACED` for those with one.
"""

import math
from abc import abstractmethod
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from hashlib import blake2b
from typing import TYPE_CHECKING, Any, NamedTuple

from attrs import evolve

from stilltrue.adapters.storage.tables import Tables, chunks
from stilltrue.application.bm25 import inverse_frequency
from stilltrue.application.ports.storage import Hit, Kind, Probe, Query, Row, TermMatches
from stilltrue.domain.errors import ModelError

if TYPE_CHECKING:
    from numpy import float32
    from numpy.typing import NDArray

    Matrix = NDArray[float32]

FEW = 200
"""Up to this many matching records are all scored, with no help from the vector index."""
COMMON = 64
"""A word that is in more passages than this is too common to count towards a match."""
WORD_SHARE = 0.25
"""The most that sharing rare words with a query can add to a passage's cosine score."""
QUERY_WORDS = 100
"""How many of the words or terms of a searched text are looked up, the longest first."""
TERM = "term"
"""Memories' BM25 terms share the table `words`. They are hashed with this as their kind."""
MOST_HOLDERS = 1_000
"""How many of the memories with one term are read, the newest first."""
CONVERTING = 0
"""The `unindexed.stamp` of a record to be embedded again because the embedding model changed.

Any other stamp is the log's position when the embedding was asked for.
"""
ENDED, REPLACED = "ended", "replaced"
"""The shelves (groups of vectors) for memories with an end date, so that they crowd out no others.

`REPLACED` has those with a successor or that are forgotten, and `ENDED` the rest.
"""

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


class _StoredVector(NamedTuple):
    """One of the vectors of the `part`th passage of record `id`, as the dialect packed it."""

    seq: int
    id: str
    part: int
    packed: Any


class SearchTables(Tables):
    """`Tables` with the search index. A subclass for each database stores and finds the vectors."""

    @abstractmethod
    def pack(self, vector: "Matrix") -> Any:
        """A unit vector as the `vector` column takes it."""

    @abstractmethod
    def unpack(self, values: Sequence[Any]) -> "Matrix":
        """A matrix of the vectors in these values of the `vector` column. The reverse of `pack`."""

    @abstractmethod
    def nearest(self, shelf: str, vectors: "Matrix", count: int) -> list[int]:
        """The `seq` of the `count` vectors on a shelf that are closest to any of `vectors`."""

    def shelved(self, shelf: str) -> None:
        """Called when a shelf (group of vectors) gains a vector, and so may need an index."""

    def put_rows(self, rows: Sequence[Row]) -> None:
        """Add or replace rows. If a memory's end has changed, move its vectors to that shelf."""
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

    def any_screen(self) -> str | None:
        found = self.execute("SELECT name FROM screens ORDER BY namespace LIMIT 1", [])
        return found[0][0] if found else None

    def unindexed(
        self, kind: Kind, limit: int, ids: Collection[str] | None = None
    ) -> dict[str, int]:
        sql = "SELECT id, stamp FROM unindexed WHERE namespace = ? AND kind = ?"
        parameters = [self.namespace, kind.value]
        if ids is None:
            return dict(self.execute(f"{sql} LIMIT ?", [*parameters, limit]))
        found: dict[str, int] = {}
        for marks, chunk in chunks(ids):
            found.update(
                self.execute(f"{sql} AND id IN ({marks}) LIMIT ?", [*parameters, *chunk, limit])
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
            where = f"namespace = ? AND id IN ({marks})"
            parameters = [self.namespace, *chunk]
            self._drop_index(where, parameters)
            self.execute(
                "INSERT INTO unindexed SELECT namespace, kind, id, ? FROM records "
                f"WHERE {where} AND readable = 1",
                [stamp, *parameters],
            )

    def repair_index(self, *, screen: str | None = None) -> None:
        stamp = self.position()
        if screen is not None:
            if self.screen() not in (None, screen):
                stamp = CONVERTING
            kinds = Kind.MEMORY.value, Kind.OBSERVATION.value, ENDED, REPLACED
            self._drop_index("kind IN (?, ?, ?, ?) AND namespace = ?", [*kinds, self.namespace])
            self.execute("DELETE FROM screens WHERE namespace = ?", [self.namespace])
            self.execute("INSERT INTO screens VALUES (?, ?)", [self.namespace, screen])
        columns = f"r.namespace, r.kind, r.id, {stamp}"
        self.execute(f"INSERT INTO unindexed SELECT {columns} {_UNFINDABLE}", [self.namespace])

    def index(self, id: str, stamp: int, passages: Sequence[Probe]) -> None:
        sql = "DELETE FROM unindexed WHERE namespace = ? AND id = ? AND stamp = ? RETURNING kind"
        waiting = self.execute(sql, [self.namespace, id, stamp])
        if not waiting:
            return
        ((kind,),) = waiting
        sql = f"SELECT {_SHELF} FROM records r WHERE r.namespace = ? AND r.id = ?"
        ((shelf,),) = self.execute(sql, [self.namespace, id])
        self.shelved(shelf)
        for part, passage in enumerate(passages):
            seqs = [self._add_vector(shelf, id, part, vector) for vector in _unit(passage.vectors)]
            # A passage's words are filed under its first vector.
            hashes = self._keys(kind, passage.words) | self._keys(TERM, passage.terms)
            self.insert("words", ("word", "seq"), ((word, seqs[0]) for word in hashes))

    def add_terms(self, id: str, terms: Iterable[str]) -> None:
        """File terms under a memory that was indexed without any. Only a migration needs this."""
        sql = "SELECT min(seq) FROM vectors WHERE namespace = ? AND id = ?"
        ((seq,),) = self.execute(sql, [self.namespace, id])
        if seq is not None:
            self.insert("words", ("word", "seq"), ((key, seq) for key in self._keys(TERM, terms)))

    def match(self, terms: Collection[str], query: Query, limit: int) -> TermMatches:
        memories = self.count_endless() + self.count(Query(ends=True), 10 * MOST_HOLDERS)
        sql = f"SELECT seq FROM words WHERE word = ? ORDER BY seq DESC LIMIT {MOST_HOLDERS}"
        weights: dict[str, float] = {}
        sums: dict[int, float] = defaultdict(float)
        for term in sorted(terms, key=lambda term: (-len(term), term))[:QUERY_WORDS]:
            holders = self.execute(sql, list(self._keys(TERM, [term])))
            count: float = len(holders)
            if count == MOST_HOLDERS:
                # Only `MOST_HOLDERS` were read, and counting them all would be slow. So take the
                # geometric mean of that and the number of memories.
                count = math.sqrt(count * max(count, memories))
            weights[term] = inverse_frequency(count, memories)
            for (seq,) in holders:
                sums[seq] += weights[term]
        ids: list[str] = []
        heaviest = sorted(sums, key=lambda seq: (-sums[seq], -seq))[:MOST_HOLDERS]
        size = 2 * limit
        while heaviest and len(ids) < limit:
            page, heaviest, size = heaviest[:size], heaviest[size:], 3 * size
            owners = self._owners(page, query)
            ids += (owners[seq] for seq in page if seq in owners)
        return TermMatches(weights, ids[:limit])

    def _owners(self, seqs: Collection[int], query: Query) -> dict[int, str]:
        """The id of the record of each of these vectors, if that record matches `query`."""
        where, parameters = self.where(query, rare=())
        found: dict[int, str] = {}
        for marks, chunk in chunks(seqs):
            sql = (
                "SELECT n.seq, n.id FROM vectors n CROSS JOIN records r WHERE "
                f"n.seq IN ({marks}) AND r.namespace = n.namespace AND r.id = n.id AND {where}"
            )
            found.update(self.execute(sql, [*chunk, *parameters]))
        return found

    def cosines(self, probe: Probe, ids: Collection[str]) -> dict[str, float]:
        stored: list[_StoredVector] = []
        for marks, chunk in chunks(ids):
            sql = (
                f"SELECT seq, id, part, vector FROM vectors WHERE namespace = ? AND id IN ({marks})"
            )
            stored += (_StoredVector(*row) for row in self.execute(sql, [self.namespace, *chunk]))
        worst_first = reversed(self._ranked(stored, _unit(probe.vectors), {}))
        return {hit.id: hit.score for hit in worst_first}

    def search(self, probe: Probe, query: Query, limit: int) -> list[Hit]:
        assert query.kind is not None
        vectors = _unit(probe.vectors)
        bonus = self._word_bonus(query.kind, probe.words)
        by_words = sorted(bonus, key=lambda seq: bonus[seq], reverse=True)[: _with_spares(limit)]
        candidates: list[_StoredVector] = []
        for shelf, shelf_query in _shelves(query):
            candidates += self._candidates(shelf, shelf_query, vectors, by_words, limit)
        return self._ranked(candidates, vectors, bonus)[:limit]

    def _candidates(
        self, shelf: str, query: Query, vectors: "Matrix", by_words: list[int], limit: int
    ) -> list[_StoredVector]:
        """The vectors to score: those of matching passages that are near, or that share words.

        The vector index knows nothing of the query, so it is asked for ever more neighbours until
        `limit` of them match. Once it is less work to score all that match, that is done instead.
        """
        count = _with_spares(limit)
        if query.keys:
            count *= 3
        seen: set[int] = set()
        found: list[_StoredVector] = []
        while True:
            rare = self.rare(query, 4 * count)
            if rare is not None or not self._may_match_many(query, count):
                return self._select(self.records(query, rare), *self.where(query, rare))
            near = set(self.nearest(shelf, vectors, count))
            fresh = near.union(by_words) - seen
            seen |= fresh
            found += self._among(fresh, query)
            near_passages = {(each.id, each.part) for each in found if each.seq in near}
            shelf_is_exhausted = len(near) < count
            if shelf_is_exhausted or len(near_passages) >= limit:
                return found
            count *= 4

    def _add_vector(self, shelf: str, id: str, part: int, vector: "Matrix") -> int:
        ((seq,),) = self.execute(
            "INSERT INTO vectors (namespace, kind, id, part, vector) "
            "VALUES (?, ?, ?, ?, ?) RETURNING seq",
            [self.namespace, shelf, id, part, self.pack(vector)],
        )
        return int(seq)

    def _move(self, seq: int, shelf: str) -> None:
        """Move a vector to another shelf, under a new `seq` so that in-memory copies notice it."""
        ((new,),) = self.execute(
            "INSERT INTO vectors (namespace, kind, id, part, vector) SELECT namespace, "
            "CAST(? AS TEXT), id, part, vector FROM vectors WHERE seq = ? RETURNING seq",
            [shelf, seq],
        )
        self.execute("UPDATE words SET seq = ? WHERE seq = ?", [new, seq])
        self.execute("DELETE FROM vectors WHERE seq = ?", [seq])
        self.shelved(shelf)

    def _may_match_many(self, query: Query, count: int) -> bool:
        """Whether a query with no rare key may match more than `max(count, FEW)` records."""
        if query.keys and not query.ended_by:
            # Many records have these keys, and most records are live, so there is no need to count.
            return True
        most = max(count, FEW)
        return self.count(query, most + 1) > most

    def _among(self, seqs: Collection[int], query: Query) -> list[_StoredVector]:
        """All the vectors of each passage that has one of `seqs`, if its record matches `query`."""
        where, parameters = self.where(query, rare=())
        tables = "vectors n CROSS JOIN records r"
        joined = f"r.namespace = n.namespace AND r.id = n.id AND v.part = n.part AND {where}"
        found: list[_StoredVector] = []
        for marks, chunk in chunks(seqs):
            found += self._select(tables, f"n.seq IN ({marks}) AND {joined}", [*chunk, *parameters])
        return found

    def _select(self, tables: str, where: str, parameters: Sequence[Any]) -> list[_StoredVector]:
        """The vectors of the records that match `where`. `tables` must include `records r`."""
        rows = self.execute(
            f"SELECT v.seq, v.id, v.part, v.vector FROM {tables} CROSS JOIN vectors v "
            f"WHERE v.namespace = r.namespace AND v.id = r.id AND {where}",
            parameters,
        )
        return [_StoredVector(*row) for row in rows]

    def _ranked(
        self, candidates: list[_StoredVector], vectors: "Matrix", bonus: dict[int, float]
    ) -> list[Hit]:
        """Score each passage by its best cosine plus its bonus for words. The best come first."""
        if not candidates:
            return []
        stored = self.unpack([each.packed for each in candidates])
        check_width(stored.shape[1], vectors)
        cosines = (stored @ vectors.T).max(axis=1).tolist()
        best_cosine: dict[tuple[str, int], float] = {}
        best_bonus: dict[tuple[str, int], float] = {}
        for candidate, cosine in zip(candidates, cosines, strict=True):
            passage = candidate.id, candidate.part
            best_cosine[passage] = max(cosine, best_cosine.get(passage, -1.0))
            best_bonus[passage] = max(bonus.get(candidate.seq, 0), best_bonus.get(passage, 0))
        hits = (
            Hit(*passage, best_cosine[passage] + best_bonus[passage]) for passage in best_cosine
        )
        return sorted(hits, key=lambda hit: (-hit.score, hit.id, hit.part))

    def _word_bonus(self, kind: Kind, words: Iterable[str]) -> dict[int, float]:
        """The score that passages gain for sharing rare `words`, by their first vector's `seq`."""
        longest = sorted(words, key=lambda word: (-len(word), word))[:QUERY_WORDS]
        hashes = list(self._keys(kind.value, longest))
        if not hashes:
            return {}
        one = f"SELECT * FROM (SELECT word, seq FROM words WHERE word = ? LIMIT {COMMON + 1}) w"
        postings = self.execute(" UNION ALL ".join([one] * len(hashes)), hashes)
        holders = Counter(word for word, _ in postings)
        weights: dict[int, float] = {}
        for word, seq in postings:
            if holders[word] <= COMMON:
                rarity = 1 - math.log(holders[word]) / math.log(2 * COMMON)
                weights[seq] = weights.get(seq, 0) + rarity
        return {seq: WORD_SHARE * weight / (1 + weight) for seq, weight in weights.items()}

    def _keys(self, kind: str, words: Iterable[str]) -> set[int]:
        """The words as they are stored: 64-bit hashes, which differ by namespace and kind."""
        salted = (f"{self.namespace}\0{kind}\0{word}".encode() for word in words)
        digests = (blake2b(each, digest_size=8).digest() for each in salted)
        return {int.from_bytes(digest, signed=True) for digest in digests}

    def _drop_index(self, where: str, parameters: Sequence[Any]) -> None:
        self.execute(
            f"DELETE FROM words WHERE seq IN (SELECT seq FROM vectors WHERE {where})", parameters
        )
        self.execute(f"DELETE FROM vectors WHERE {where}", parameters)
        self.execute(f"DELETE FROM unindexed WHERE {where}", parameters)


def _shelves(query: Query) -> list[tuple[str, Query]]:
    """The shelves (groups of vectors) to search for a query, each with the query narrowed to it."""
    if query.kind is not Kind.MEMORY:
        return [(str(query.kind), query)]
    shelves = []
    if query.ends is not True:
        shelves.append((Kind.MEMORY.value, evolve(query, ends=False)))
    if query.ends is not False:
        if query.replaced is not True:
            shelves.append((ENDED, evolve(query, ends=True, replaced=False)))
        if query.replaced is not False:
            shelves.append((REPLACED, evolve(query, ends=True, replaced=True)))
    return shelves


def _with_spares(limit: int) -> int:
    """How many to fetch for `limit` hits: some won't match, and a passage has several vectors."""
    return 2 * limit + 16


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
