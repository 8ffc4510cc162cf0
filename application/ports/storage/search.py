"""The search index: the vectors and words of each record, which a screen makes after a write."""

from collections.abc import Collection, Sequence
from typing import NamedTuple, Protocol

from attrs import frozen

from stilltrue.application.ports.storage.rows import Kind, Query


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


class SearchIndex(Protocol):
    """Searches, and says what can't be searched yet."""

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


class SearchIndexWriter(Protocol):
    """Fills the index, and has records wait for their turn."""

    def unindex(self, ids: Collection[str]) -> None:
        """Drop these records' vectors and words, and have the readable ones wait for new ones."""

    def repair_index(self, *, screen: str | None = None) -> None:
        """Have each readable record with no vectors wait for some. A `screen` drops them all."""

    def index(self, id: str, stamp: int, passages: Sequence[Probe]) -> None:
        """Store a record's vectors and words, unless its request is no longer the one stamped."""
