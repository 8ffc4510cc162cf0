"""The texts and names. They are kept beside the log, so that erasure rewrites no event."""

from collections.abc import Collection, Mapping
from typing import Protocol

Texts = Mapping[str, str]
"""One record's texts and names by slot, such as `text` and `speaker`.

What came with a later event has that event's version in its slot: `source:4`, `by:7`, `why:7`.
"""


class TextStore(Protocol):
    """Reads texts."""

    def texts(self, ids: Collection[str]) -> dict[str, Texts]:
        """The texts of each of these records that has any."""

    def texts_between(self, first: str, last: str) -> dict[str, Texts]:
        """The texts of every record whose id is from `first` to `last`, both included."""

    def texts_of_sayings(self, id: str, numbers: Collection[int]) -> Texts:
        """A memory's texts, but of its `source:N` slots only those whose N is in `numbers`.

        A memory that was said very often has many of those, and its snapshot needs only a few.
        """

    def all_texts(self, after: tuple[str, str], limit: int) -> list[tuple[str, str, str]]:
        """The id, slot and text of the next texts, in order of id and slot."""

    def from_source(self, source: str) -> list[tuple[str, int]]:
        """The record and version of each event that came from this source."""


class TextWriter(Protocol):
    """Writes and destroys texts."""

    def put_texts(self, texts: Mapping[str, Texts]) -> None:
        """Add or replace texts."""

    def drop_texts(self, ids: Collection[str]) -> None:
        """Destroy these records' texts."""
