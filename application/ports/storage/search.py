"""The search index: the vectors and words of each record, which a screen makes after a write."""

from collections.abc import Collection, Sequence
from typing import NamedTuple, Protocol

from attrs import frozen

from stilltrue.application.ports.storage.rows import Kind, Query


@frozen
class Probe:
    """One passage of a record or a query, as it is searched: by its vectors and by its words.

    Shared `words` bring it onto a shortlist. A memory also has `terms`, for recall's BM25.
    """

    vectors: Sequence[Sequence[float]]
    words: frozenset[str] = frozenset()
    terms: frozenset[str] = frozenset()


class TermMatches(NamedTuple):
    """Each term's inverse document frequency, and the memories whose terms weigh the most."""

    weights: dict[str, float]
    ids: list[str]


class Hit(NamedTuple):
    """The `part`th passage of record `id`. `score` is its best cosine plus a share for words."""

    id: str
    part: int
    score: float


class SearchIndex(Protocol):
    """Searches, and says what can't be searched yet."""

    def screen(self) -> str | None:
        """The name of the embedding model that made the stored vectors, if any has."""

    def any_screen(self) -> str | None:
        """The same for the first of the store's namespaces that has any, this one or another."""

    def unindexed(
        self, kind: Kind, limit: int, ids: Collection[str] | None = None
    ) -> dict[str, int]:
        """The ids of the records that wait to be embedded, each with a stamp to pass to `index`."""

    def converting(self) -> bool:
        """Whether a memory still waits to be embedded again, after a change of screen."""

    def unfindable(self) -> list[str]:
        """The readable records that have no vectors, and aren't waiting for any."""

    def vectors(self, id: str) -> list[Sequence[Sequence[float]]]:
        """The stored vectors of each passage of a record."""

    def search(self, probe: Probe, query: Query, limit: int) -> list[Hit]:
        """The closest passages of the matching records of `query.kind`, best first."""

    def match(self, terms: Collection[str], query: Query, limit: int) -> TermMatches:
        """Weigh each term by its rarity, and find the memories of `query` with the most weight."""

    def cosines(self, probe: Probe, ids: Collection[str]) -> dict[str, float]:
        """How close each of these records is to the probe, if it has vectors."""


class SearchIndexWriter(Protocol):
    """Fills the index, and has records wait for their turn."""

    def unindex(self, ids: Collection[str]) -> None:
        """Drop these records' vectors and words, and have the readable ones wait for new ones."""

    def repair_index(self, *, screen: str | None = None) -> None:
        """Queue each readable record that has no vectors to be embedded.

        With the name of a `screen`, first drop all vectors, for that embedding model to make again.
        """

    def index(self, id: str, stamp: int, passages: Sequence[Probe]) -> None:
        """Store a record's vectors and words, if `stamp` is still the one that `unindexed` gives.

        If it is not, the record has changed since it was read, and these are out of date.
        """
